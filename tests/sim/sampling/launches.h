// Large launches of many kinds, and how a default run of one differs from a full run.
#pragma once

#include <string>
#include <vector>

#include "sim/run/run.h"

namespace cdnasim::testing {

struct LargeLaunch {
  std::string name;
  Request request;
};

/// A small GPU has a sixteenth of the CUs, caches and bandwidth, and its launches a sixteenth of the work. They go
/// through as many rounds of workgroups, in a sixteenth of the host's time.
enum class GpuSize : std::uint8_t { Whole, Small };

/// `length` scales the work of each.
std::vector<LargeLaunch> large_launches(GpuSize size, double length = 1);

/// The defaults, but for a threshold that suits the GPU's size.
RunOptions sampling_options(GpuSize size);

struct Disagreement {
  double time = 0;       ///< As a fraction.
  double hit_rate = 0;   ///< The largest difference of L1, L2 and the Infinity Cache.
  double hbm_bytes = 0;  ///< As a fraction.
  bool counts = false;   ///< Of any instruction's executions or lines, or of the LDS.
  bool findings = false;

  bool is_small() const;
};

Disagreement disagreement(const Result& sampled, const Result& full);

}  // namespace cdnasim::testing
