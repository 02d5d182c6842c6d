// Dispatches from the profilers' CSV files. Both functions throw InputError, and leave the device undescribed.
#pragma once

#include <filesystem>

#include "sim/formats/counters/profile.h"

namespace cdnasim::counters {

/// A file with a row for each dispatch, or for each counter of each.
CounterProfile read_dispatch_table(const std::filesystem::path& file, const DispatchFilter& wanted);

/// rocprof-compute's dispatch_NAME.csv.gz, with the kernel_symbols_NAME and counters_NAME beside it.
CounterProfile read_split_tables(const std::filesystem::path& file, const DispatchFilter& wanted);

}  // namespace cdnasim::counters
