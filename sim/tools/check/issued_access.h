// A memory instruction that a wave has just run, as the searches for LDS and global races see it.
#pragma once

#include <array>
#include <bit>
#include <span>

#include "sim/exec/registers/lanes.h"
#include "sim/exec/registers/wave_state.h"
#include "sim/tools/check/defect_log.h"
#include "sim/tools/check/order/shadow.h"

namespace cdnasim::check {

struct IssuedAccess {
  Witness by;
  std::uint32_t number = 0;  ///< Of its operation.
  const InstructionFacts& facts;
  const WaveState& state;
  bool steers = false;      ///< See Pass.
  bool data_known = false;  ///< False in a snippet that stores registers whose contents are unknown.

  /// What a lane of a store sends to its first or second address. The pass must compute values.
  std::array<StoredByte, 16> stored(int address, int lane, int bytes) const;
};

template <class Addresses>
bool have_one_address(const Addresses& addresses, LaneMask lanes) {
  bool same = true;
  for_each_lane(lanes, [&](int lane) { same &= addresses[lane] == addresses[std::countr_zero(lanes)]; });
  return same;
}

/// Passes the bytes of the lanes to `shadow`, with those that follow on each other joined. Returns how many runs that
/// makes. `bytes` gives a lane's size.
template <class Addresses, class Size>
int touch_lanes(Shadow& shadow, const Addresses& addresses, LaneMask lanes, const Size& bytes) {
  std::uint64_t first = 0, end = 0;
  int runs = 0;
  for_each_lane(lanes, [&](int lane) {
    if (addresses[lane] != end || runs == 0) {
      if (runs++ > 0) shadow.touch(first, end - first);
      first = end = addresses[lane];
    }
    end += bytes(lane);
  });
  if (runs > 0) shadow.touch(first, end - first);
  return runs;
}

}  // namespace cdnasim::check
