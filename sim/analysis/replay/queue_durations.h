#pragma once

#include <span>
#include <unordered_map>

#include "sim/isa/timing_class.h"
#include "sim/trace/recording.h"

namespace cdnasim {

/// From the issue of a vector memory instruction until it left its CU's queue.
using QueueDurations = std::unordered_map<const Event*, Cycle>;

/// An instruction that stalled on a queue of `depth` entries issued when the one `depth` before it left, which gives
/// that one's duration. The others' are not known.
QueueDurations queue_durations(const Recording& recording, std::span<const Unit> units, int depth);

}  // namespace cdnasim
