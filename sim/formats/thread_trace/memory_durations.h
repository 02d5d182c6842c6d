// A trace records when waits end, not when loads return. This works out how long each load and store took.
#pragma once

#include <span>
#include <vector>

#include "sim/isa/timing_class.h"
#include "sim/result/recording.h"

namespace cdnasim::thread_trace {

/// What the waits show of one vector or scalar memory instruction.
struct ObservedDuration {
  std::uint32_t wave = 0, event = 0;
  std::uint32_t cycles = 0;
  bool known = false;  ///< If not, it took at most that long.
};

/// Sets Event::latency of vector and scalar memory instructions, and the link and cause of the waits that stalled.
///
/// A wait that stalled ends when the youngest operation that it covers completes, which gives that one's duration.
/// Any other is only known to have completed by then. It gets the median of the durations of its kind that are
/// within that bound, so that slack in the recording does not become latency.
std::vector<ObservedDuration> infer_memory_durations(std::span<WaveTrace> waves, std::span<const TimingClass> classes);

}  // namespace cdnasim::thread_trace
