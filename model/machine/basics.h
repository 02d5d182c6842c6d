// The vocabulary that every layer shares.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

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

enum class Target : std::uint8_t { Gfx942, Gfx950 };

constexpr std::string_view name_of(Target target) { return target == Target::Gfx942 ? "gfx942" : "gfx950"; }

constexpr std::optional<Target> target_named(std::string_view name) {
  for (const Target target : {Target::Gfx942, Target::Gfx950}) {
    if (name == name_of(target)) return target;
  }
  return std::nullopt;
}

template <class Integer>
constexpr Integer divide_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, Integer granule) {
  return divide_up(value, granule) * granule;
}

}  // namespace cdnasim
