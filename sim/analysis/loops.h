#pragma once

#include <vector>

#include "sim/result/result.h"

namespace cdnasim {

/// The loops that ran, hottest first: by the cycles spent in each outside the loops that it holds.
/// Result::program must be set.
std::vector<Loop> find_loops(const Result& result);

}  // namespace cdnasim
