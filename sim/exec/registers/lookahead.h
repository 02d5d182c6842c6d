// A wave's registers have left the host's caches by the time that its CU runs again. This says which to fetch back.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/exec/registers/wave_state.h"

namespace cdnasim {

struct Program;

/// Some registers, in the order in which they are used.
struct Lookahead {
  static constexpr int kScalarsPerLine = 16;

  std::uint8_t scalar_lines = 0;  ///< One bit for each host cache line of scalar registers.
  std::uint8_t count = 0;
  std::array<std::uint16_t, 7> vectors{};  ///< By their slots.

  /// As far as there is room.
  void add_vector(int index);
  void prefetch(const WaveState& state, bool used_lanes) const;
};

/// From what each instruction uses, what it and the next few use.
std::vector<Lookahead> look_ahead(const Program& program, const std::vector<Lookahead>& own);

}  // namespace cdnasim
