// Each table sets predictions beside one kind of public measurement, in Markdown.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/formats/counters/csv_table.h"
#include "sim/support/statistics.h"

namespace cdnasim::accuracy {

struct Inputs {
  std::filesystem::path folder;       ///< Where the public data is.
  std::vector<std::string> settings;  ///< KEY=VALUE, to see what a machine value is worth.
  std::string table;                  ///< The one to print, or empty for all.
  bool fitted_rows_only = false;      ///< For fitting without seeing the rest.
};

/// Each prints its table and returns true, or returns false if the folder does not hold its data.
bool print_thread_traces(const Inputs& inputs);
bool print_grid_orders(const Inputs& inputs);
bool print_kernel_times(const Inputs& inputs);
bool print_memory_levels(const Inputs& inputs);
bool print_findings(const Inputs& inputs);
bool print_noise(const Inputs& inputs);
bool print_sampling(const Inputs& inputs);
bool print_schedules(const Inputs& inputs);
bool print_unprobed_values(const Inputs& inputs);
bool print_round_trip(const Inputs& inputs);

/// Whether its column `held_out`, if it has one, says yes.
bool is_held_out(const CsvRow& row);

}  // namespace cdnasim::accuracy
