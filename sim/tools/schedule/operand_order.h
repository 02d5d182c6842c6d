// The order that an operand's registers impose on its LDS reads, its packs and the MFMAs.
#pragma once

#include <vector>

#include "sim/tools/schedule/generate/schedule.h"

namespace cdnasim::schedule {

/// Within one iteration. The steps' indices are not set.
struct Precedence {
  Step first, second;
  bool overwrites = false;  ///< `second` destroys what `first` needs. Otherwise it takes what `first` makes.
};

/// Sorted so that every step is a `second` before it is a `first`.
std::vector<Precedence> operand_order(const Schedule& schedule, Side side);

}  // namespace cdnasim::schedule
