// Searches for a faster order of a loop's instructions.
#pragma once

#include <vector>

#include "sim/tools/schedule/loop/loop_replay.h"
#include "sim/tools/schedule/loop/search_options.h"

namespace cdnasim::reorder {

/// A few different orders that beat the loop's own in the replay, the best first.
std::vector<std::vector<Slot>> search_orders(const LoopBody& body, const LoopReplay& replay,
                                             const OptimizeOptions& options);

}  // namespace cdnasim::reorder
