#pragma once

#include <cstdint>
#include <vector>

namespace cdnasim::thread_trace {

/// The Kaplan-Meier estimate of a distribution of durations, of which some are known only to be within a bound.
/// The known ones alone would lean high, as only a long one makes a wait stall.
class DurationDistribution {
 public:
  struct Sample {
    std::uint32_t cycles = 0;  ///< The duration, or its bound.
    bool known = false;
    std::uint32_t guess = 0;  ///< Stands in for it if no known duration is within its bound.
  };

  /// `samples` must not be empty.
  explicit DurationDistribution(std::vector<Sample> samples);

  /// The duration that this share of all are within.
  std::uint32_t quantile(double share) const;

  double share_within(std::uint32_t cycles) const;

 private:
  struct Step {
    std::uint32_t cycles = 0;
    double share = 0;  ///< Of the durations up to this one.
  };

  std::vector<Step> steps_;
};

}  // namespace cdnasim::thread_trace
