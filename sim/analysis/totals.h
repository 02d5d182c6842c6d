// Sums and rankings over a result, which findings and reports share.
#pragma once

#include <vector>

#include "sim/result/result.h"

namespace cdnasim {

/// The share of the time that a saturated resource is in use for.
inline constexpr double kSaturated = 0.6;

/// Whether some resource is so busy that it, and not latency, limits the launch.
bool is_saturated(const Result& result);

/// A counter by its name, or `absent` if the result lacks it.
std::int64_t counter_of(const Result& result, const std::string& name, std::int64_t absent = 0);

/// The mean wave's part of a sum over all waves.
double per_wave(const Result& result, std::int64_t total);

/// The whole device's figures; the lists by channel are left empty.
XcdStats summed_over_xcds(const Result& result);

/// The causes that have any cycles, largest first.
std::vector<Cause> ranked_causes(const CauseCycles& cycles);

}  // namespace cdnasim
