// The vocabulary that every layer shares.
#pragma once

#include <array>
#include <cstdint>

#include "model/machine/target.h"

namespace cdnasim {

/// Shader clocks: a moment since the launch, or a duration.
using Cycle = std::int64_t;
inline constexpr Cycle kNever = Cycle{1} << 60;

/// One bit for each lane of a wave.
using LaneMask = std::uint64_t;
inline constexpr int kLanes = 64;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

/// One dword for each lane, aligned so that loops over it vectorise.
struct alignas(64) Lanes : std::array<std::uint32_t, kLanes> {};

inline constexpr int kSimdsPerCu = 4;
inline constexpr int kMaxWavesPerWorkgroup = 16;

inline constexpr int kLineBytes = 128;
inline constexpr int kHalfLineBytes = 64;

/// The arbiter visits each SIMD once in this many cycles.
inline constexpr Cycle kIssueSlot = 4;

template <class Integer>
constexpr Integer divide_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, Integer granule) {
  return divide_up(value, granule) * granule;
}

}  // namespace cdnasim
