// A memory instruction that a wave has just run, as the searches for LDS and global races see it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "sim/exec/registers/lanes.h"
#include "sim/exec/registers/wave_state.h"
#include "sim/tools/check/defect_log.h"
#include "sim/tools/check/order/shadow.h"
#include "sim/tools/check/unused/use_trail.h"

namespace cdnasim::check {

struct IssuedAccess {
  Witness by;
  std::uint32_t number = 0;  ///< Of its operation.
  const InstructionFacts& facts;
  const WaveState& state;
  bool steers = false;                ///< See Pass.
  bool data_known = false;            ///< False in a snippet that stores registers whose contents are unknown.
  const LoadLanes* unused = nullptr;  ///< If any, these are not to be recorded.

  /// What a lane of a store sends to its first or second address. The pass must compute values.
  std::array<StoredByte, 16> stored(int address, int lane, int bytes) const;
};

/// Whether the addresses rise from lane to lane, if at all, and then stay where they are, as with a clamped index.
template <class Addresses>
bool repeat_last_address(const Addresses& addresses, LaneMask lanes) {
  const auto last = addresses[std::bit_width(lanes) - 1];
  auto previous = addresses[std::countr_zero(lanes)];
  bool holds = true, repeats = false;
  for_each_lane(lanes & (lanes - 1), [&](int lane) {
    repeats = addresses[lane] == previous;
    holds &= addresses[lane] > previous || (repeats && previous == last);
    previous = addresses[lane];
  });
  return holds && repeats;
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

/// The same without the lanes in which each dword is `unused`. A lane's dwords lie `stride` bytes apart.
template <class Addresses, class Size>
void touch_used(Shadow& shadow, const Addresses& addresses, LaneMask lanes, std::span<const LaneMask> unused,
                int stride, const Size& bytes) {
  for_each_lane(lanes, [&](int lane) {
    const int size = bytes(lane);
    for (int dword = 0; 4 * dword < size; ++dword) {
      if (!has_lane(unused[dword], lane))
        shadow.touch(std::uint64_t{addresses[lane]} + dword * stride, std::min(4, size - 4 * dword));
    }
  });
}

}  // namespace cdnasim::check
