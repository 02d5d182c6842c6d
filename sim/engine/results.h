#pragma once

#include "sim/engine/device.h"

namespace cdnasim {

/// Joins what the XCDs and the fabric of a finished run have counted.
Result gather_results(const LaunchContext& launch, Device& device);

/// Fills Result::traffic, buffers and l2_history.
void add_traffic(const LaunchContext& launch, const Device& device, Result& result);

/// Fills Result::counters from the rest of `result`, and from what only the device knows.
void add_counters(const LaunchContext& launch, const Device& device, Result& result);

}  // namespace cdnasim
