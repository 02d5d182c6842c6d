#pragma once

#include <string>
#include <vector>

#include "sim/result/result.h"

namespace cdnasim {

struct Machine;

/// Adds the noise, limiter, loops, findings and the model's assumptions to what the engine returned.
/// Result::program must be set.
void summarize(const Machine& machine, Result& result);

/// Whether some resource is so busy that it, and not latency, limits the launch.
bool is_saturated(const Result& result);

/// The whole device's figures; the lists by channel are left empty.
XcdStats summed_over_xcds(const Result& result);

/// The causes that have any cycles, largest first.
std::vector<Cause> ranked_causes(const CauseCycles& cycles);

}  // namespace cdnasim
