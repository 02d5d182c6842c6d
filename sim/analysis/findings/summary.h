#pragma once

#include "sim/result/result.h"

namespace cdnasim {

struct Machine;

/// Adds the noise, limiter, loops, findings and the model's assumptions to what the engine returned.
/// Result::program must be set.
void summarize(const Machine& machine, Result& result);

}  // namespace cdnasim
