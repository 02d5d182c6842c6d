#pragma once

#include "model/lds/lds_access.h"

namespace cdnasim {

/// Layouts are nearly always linear in the lane's bits, so the lanes with one bit set tell them apart.
inline std::uint64_t layout_hash(const Lanes& addresses, std::uint32_t origin) {
  std::uint64_t hash = 0;
  for (const int lane : {1, 2, 4, 8, 16, 32, 63}) hash = hash * 33 + (addresses[lane] - origin);
  return hash;
}

/// An LDS access of all lanes, all in range, whose addresses are a known pattern plus one number.
struct ShiftedLdsAccess {
  const Lanes* pattern = nullptr;  ///< 0 in lane 0. It stays as it is, and where it is, for the whole run.
  std::array<std::uint32_t, 2> shifts{};
  std::uint32_t limit = 0;

  void expand(int addresses, LdsAccess& access) const {
    for (int which = 0; which < addresses; ++which) {
      for (int lane = 0; lane < kLanes; ++lane) access.addresses[which][lane] = (*pattern)[lane] + shifts[which];
    }
    access.active = kAllLanes;
    access.limit = limit;
  }
};

}  // namespace cdnasim
