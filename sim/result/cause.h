#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>

#include "model/machine/basics.h"

namespace cdnasim {

/// What a wave spends a cycle on. Every cycle of a wave's life has exactly one.
enum class Cause : std::uint8_t {
  Issue,
  Start,
  Fetch,
  Arbitration,
  ValuBusy,
  MfmaBusy,
  Interlock,
  LdsQueue,
  MemoryQueue,
  WaitLds,
  WaitVmem,
  WaitSmem,
  Barrier,
  Branch,
  Nop,
  Drain,
};
inline constexpr int kCauses = 16;

/// The JSON key: "wait_lds".
std::string_view name_of(Cause cause);

/// In plain words: "waiting for LDS".
std::string_view describe(Cause cause);

struct CauseCycles : std::array<Cycle, kCauses> {
  Cycle& of(Cause cause) { return (*this)[static_cast<int>(cause)]; }
  Cycle of(Cause cause) const { return (*this)[static_cast<int>(cause)]; }
  Cycle total() const { return std::accumulate(begin(), end(), Cycle{0}); }

  CauseCycles& operator+=(const CauseCycles& other) {
    for (int i = 0; i < kCauses; ++i) (*this)[i] += other[i];
    return *this;
  }
};

}  // namespace cdnasim
