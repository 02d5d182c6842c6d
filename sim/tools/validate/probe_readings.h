// What the buffers of kernels/probes hold. Each layout is described with its kernel.
#pragma once

#include <optional>
#include <span>

#include "model/machine/basics.h"

namespace cdnasim::validation {

struct LaneGroupReading {
  LaneMask with_lane_0 = 0;  ///< The odd lanes that are served together with lane 0.
  int banks = 0;
};

/// Nothing if the readings are too few, or conflicts did not show in them.
std::optional<LaneGroupReading> decode_lane_groups(std::span<const double> readings);

struct PlacementReading {
  int xcds = 0, cus_per_xcd = 0, shader_engines = 0;
  bool round_robin = true;  ///< Consecutive workgroups go round the XCDs.
};

PlacementReading decode_placement(std::span<const double> readings);

}  // namespace cdnasim::validation
