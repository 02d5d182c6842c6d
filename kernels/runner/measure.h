#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/launch/measurement.h"

namespace cdnasim::runner {

struct MeasureOptions {
  int device = 0;
  int warmups = 3;
  int repeats = 20;
  bool cold_caches = true;
  bool all_outputs = false;  ///< Keep every buffer that the launch changes, not only those with `save`.
  std::vector<std::string> counters;
  bool thread_trace = false;
};

/// Measures a launch and writes `output` with its data folder. A failure leaves an earlier measurement as it was.
/// Throws InputError and KernelFault.
Measurement measure(const std::filesystem::path& launch_file, const std::filesystem::path& output,
                    const MeasureOptions& options);

/// What runs under the profiler: a few launches from the unfinished measurement `plan`, with no tool started.
void run_profiled(const std::filesystem::path& launch_file, const std::filesystem::path& plan, int device);

}  // namespace cdnasim::runner
