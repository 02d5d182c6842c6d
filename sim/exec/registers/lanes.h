// Loops over the lanes of a wave.
#pragma once

#include <bit>

#include "model/machine/basics.h"

namespace cdnasim {

constexpr LaneMask lane_bit(int lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask lanes, int lane) { return (lanes >> lane & 1) != 0; }
constexpr LaneMask first_lanes(int count) { return count >= kLanes ? kAllLanes : lane_bit(count) - 1; }

template <class Action>
void for_each_lane(LaneMask lanes, const Action& action) {
  for (; lanes != 0; lanes &= lanes - 1) action(std::countr_zero(lanes));
}

}  // namespace cdnasim
