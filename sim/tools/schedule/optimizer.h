// Searches for a faster schedule that is still clean.
#pragma once

#include <array>

#include "sim/tools/schedule/loop/search_options.h"
#include "sim/tools/schedule/schedule_report.h"

namespace cdnasim {

/// The search sifts candidates on one CU, by their mean cycles per iteration at these multiples of a load's round trip,
/// the first counting twice. Its finalists are then timed like any other schedule.
inline constexpr std::array<double, 3> kLatencyFactors = {1.0, 0.6, 1.4};

struct OptimizedSchedule {
  Schedule schedule;  ///< The one given, if that is clean and nothing beat it.
  bool improved = false;
  std::array<int, 3> latencies{};
  std::array<double, 3> cycles{};  ///< Per iteration on one CU, at each of the latencies.
  ScheduleReport report;           ///< Of `schedule`.
};

/// Keeps the kernel and its MFMA order. Throws InputError if it finds nothing clean.
OptimizedSchedule optimize_schedule(const Schedule& schedule, const ScheduleOptions& options,
                                    const OptimizeOptions& search = {});

}  // namespace cdnasim
