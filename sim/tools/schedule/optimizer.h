// Searches for a faster schedule that is still clean.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "sim/tools/schedule/schedule_report.h"

namespace cdnasim {

/// A candidate's score is its mean cycles per iteration at these multiples of ScheduleOptions::latency, the first
/// counting twice, so that the search does not tune to one guess.
inline constexpr std::array<double, 3> kLatencyFactors = {1.0, 0.6, 1.4};

struct OptimizeOptions {
  std::uint64_t seed = 1;
  int candidates = 2000;  ///< How many are timed. With the seed, this alone decides the result.

  /// Called from one thread. Returning false ends the search with the best so far.
  std::function<bool(int timed, double best_score)> progress;
};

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
