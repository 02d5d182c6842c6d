// Scattered lanes and lines that crowd one set hold the address unit for longer than a dense access does. A trace
// without addresses shows that only where the CU's queue was full.
#pragma once

#include <unordered_map>

#include "model/machine/memory_values.h"
#include "sim/result/result.h"

namespace cdnasim {

/// Of the vector memory instructions that have one.
using AddressDelays = std::unordered_map<const Event*, std::uint32_t>;

/// If an instruction stalled while no other issued, the queue was full, and it issued as the oldest left. The L1 model,
/// given the recorded issues and latencies, says when that one should have left. Its delay is what remains.
/// A miss keeps its room until its instruction completes. In a `simulated` recording most gave it up sooner, at times
/// that were not saved, so there the wait for room is part of the delay.
AddressDelays unexplained_address_delays(const MemoryValues& values, const Result& recorded, bool simulated);

}  // namespace cdnasim
