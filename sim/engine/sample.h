// Which part of a large launch to run, and how that part stands for the whole.
//
// All XCDs run at first, which shows how much data they share. Then one goes on alone, through some of its rounds of
// workgroups and through the last, partial one.
#pragma once

#include <cstdint>
#include <optional>

namespace cdnasim {

struct LaunchContext;
struct Result;

/// A launch of fewer wave instructions is always run in full.
inline constexpr std::int64_t kLeastSampledInstructions = 20'000'000;

struct Sample {
  int xcd = 0;
  std::int64_t instructions_on_all_xcds = 0;
  std::uint64_t round = 0;  ///< The workgroups that the XCD holds at once.
  std::uint64_t rounds = 0;
  std::uint64_t rounds_run = 0;
  std::uint64_t tail = 0;  ///< The workgroups after the last full round.

  std::uint64_t workgroups_run() const { return rounds_run * round + tail; }

  /// From a place among the workgroups that an XCD runs to its place among all of that XCD's.
  std::uint64_t position_in_launch(std::uint64_t position) const;
};

/// Nothing if the launch is too small to sample.
std::optional<Sample> plan_sample(const LaunchContext& launch, std::int64_t instructions_per_workgroup);

/// Scales what the sample counted to the whole launch, and returns the factor.
double extrapolate(const Sample& sample, Result& result);

}  // namespace cdnasim
