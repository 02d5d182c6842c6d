// Each table sets predictions beside one kind of public measurement, in Markdown.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cdnasim::accuracy {

struct Inputs {
  std::filesystem::path folder;       ///< Where the public data is.
  std::vector<std::string> settings;  ///< KEY=VALUE, to see what a machine value is worth.
  std::string table;                  ///< The one to print, or empty for all.
  bool full = false;                  ///< No sampling of the executed traces.
  bool fitted_rows_only = false;      ///< For fitting without seeing the rest.
};

/// Each prints its table and returns true, or returns false if the folder does not hold its data.
bool print_thread_traces(const Inputs& inputs);
bool print_executed_traces(const Inputs& inputs);
bool print_grid_orders(const Inputs& inputs);
bool print_kernel_times(const Inputs& inputs);
bool print_memory_levels(const Inputs& inputs);
bool print_noise(const Inputs& inputs);
bool print_sampling(const Inputs& inputs);

/// The mean of the middle two for an even count. `values` must not be empty.
double median(std::vector<double> values);

}  // namespace cdnasim::accuracy
