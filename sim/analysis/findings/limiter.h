#pragma once

#include "sim/analysis/findings/rules.h"

namespace cdnasim {

/// Sets Result::lifts, account and limiter. `result` is that of the evidence.
void add_limiter(const Evidence& evidence, Result& result);

/// Sets Result::flops and levels.
void add_rates(const Evidence& evidence, Result& result);

}  // namespace cdnasim
