// How long each memory instruction takes in a replay with recorded memory.
#pragma once

#include <vector>

#include "model/machine/memory_values.h"
#include "sim/formats/thread_trace/thread_trace.h"

namespace cdnasim {

struct AccessTimes {
  std::uint32_t latency = 0;
  std::uint32_t answered = 0;  ///< All three as in Effects.
  std::uint32_t address_delay = 0;
};

/// By wave of the recording, and by event.
using Latencies = std::vector<std::vector<AccessTimes>>;

/// A saved trace has exact durations and delays, which are taken as they are. Those of a thread trace would carry the
/// recording's own stalls into the replay, so each is drawn from the distribution of its instruction in that phase of
/// the run.
Latencies latencies_for(const ThreadTrace& trace, const MemoryValues& recorded_on, std::uint64_t seed);

}  // namespace cdnasim
