// What rocprofv3 and rocprof-compute record about dispatches.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/formats/counters/csv_table.h"
#include "sim/launch/measurement.h"

namespace cdnasim {

struct DispatchIdentity {
  std::int64_t id = 0;
  std::string kernel;  ///< As plain_kernel_name spells it.
  /// In threads: three sizes, or only their product.
  std::vector<std::uint64_t> grid, block;
};

struct ProfiledDispatch : DispatchIdentity {
  std::string agent;
  bool timed = false;             ///< The file has timestamps.
  std::optional<double> time_us;  ///< Absent if they have lost the digits that it needs.
  /// Summed over the device, without "_sum". Empty in a kernel trace.
  std::map<std::string, CsvNumber> counters;
};

struct CounterProfile {
  std::string tool;
  DeviceDescription device;  ///< Empty where the profiler's description of the machine is missing.
  std::vector<ProfiledDispatch> dispatches;
};

/// Reads a counter or kernel-trace CSV, a pmc_perf.csv, or a folder of them, and keeps the dispatches that `wanted`
/// accepts. It is asked once for each dispatch of each file. Throws InputError.
CounterProfile read_counter_profile(const std::filesystem::path& path,
                                    const std::function<bool(const DispatchIdentity&)>& wanted);

}  // namespace cdnasim
