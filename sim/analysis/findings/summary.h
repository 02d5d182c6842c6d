#pragma once

#include "sim/result/result.h"

namespace cdnasim {

struct Machine;

/// Errors first, then warnings that put the result in doubt, and then the others by the time that they cost.
void rank_findings(std::vector<Finding>& findings);

/// Adds the noise, limiter, rates, loops, findings and the model's assumptions to what the engine returned.
/// Result::program must be set.
void summarize(const Machine& machine, Result& result);

}  // namespace cdnasim
