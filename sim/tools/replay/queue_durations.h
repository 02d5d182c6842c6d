#pragma once

#include <span>
#include <unordered_map>

#include "sim/isa/timing_class.h"
#include "sim/result/recording.h"

namespace cdnasim {

/// From the issue of a vector memory instruction until it left its CU's queue.
using QueueDurations = std::unordered_map<const Event*, Cycle>;

/// If an instruction stalled while no other issued, the CU's queue of `depth` entries was full, and it issued when the
/// one `depth` before it left. That gives the earlier one's duration; the others' are not known.
QueueDurations queue_durations(const Recording& recording, std::span<const Unit> units, int depth);

}  // namespace cdnasim
