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
  /// Those of one process in one run share this number. Their ids rise in the order in which they were launched.
  int recording = 0;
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

/// Asked once for each dispatch of each file.
using DispatchFilter = std::function<bool(const DispatchIdentity&)>;

/// Reads a rocpd database, a counter or kernel-trace CSV, a file of rocprof-compute, or a folder of them, and keeps the
/// dispatches that `wanted` accepts. Throws InputError.
CounterProfile read_counter_profile(const std::filesystem::path& path, const DispatchFilter& wanted);

}  // namespace cdnasim
