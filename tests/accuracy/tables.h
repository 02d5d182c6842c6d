// Each table sets predictions beside one kind of public measurement, in Markdown.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cdnasim::accuracy {

struct Inputs {
  std::filesystem::path folder;       ///< Where the public data is.
  std::vector<std::string> settings;  ///< KEY=VALUE, to see what a machine value is worth.
};

/// Each prints its table and returns true, or returns false if the folder does not hold its data.
bool print_thread_traces(const Inputs& inputs);

/// The mean of the middle two for an even count. `values` must not be empty.
double median(std::vector<double> values);

}  // namespace cdnasim::accuracy
