// A wave's registers have left the host's caches by the time that its CU runs again. This says which to fetch back.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/exec/registers/wave_state.h"
#include "sim/support/prefetch.h"

namespace cdnasim {

struct Program;

/// Some registers, in the order in which they are used.
struct Lookahead {
  static constexpr int kScalarsPerLine = 16;

  std::uint8_t scalar_lines = 0;  ///< One bit for each host cache line of scalar registers.
  std::uint8_t count = 0;
  std::array<std::uint16_t, 7> vectors{};  ///< By their slots.

  std::uint8_t pattern_count = 0;
  std::array<std::uint16_t, 8> patterns{};  ///< One slot of each host cache line of Patterned, from further ahead.

  // As far as there is room.
  void add_vector(int index);
  void add_pattern(int index);

  void prefetch(const WaveState& state, bool used_lanes) const;
};

/// The vector registers that the next instruction uses and the last few have not, as runs of slots. A run that computes
/// every lane asks the host for them while it works on the instruction before.
struct NextRegisters {
  struct Run {
    std::uint16_t first = 0, count = 0;
  };

  void prefetch(const WaveState& state) const {
    for (const Run run : runs) {
      for (const Lanes& lanes : std::span(state.vectors + run.first, run.count)) prefetch_range(&lanes, sizeof lanes);
    }
  }

  std::array<Run, 3> runs{};
};

/// From the slots that each instruction uses, in ascending order.
std::vector<NextRegisters> find_next_registers(const std::vector<std::vector<int>>& used);

/// From what each instruction uses, what it and the next few use.
std::vector<Lookahead> look_ahead(const Program& program, const std::vector<Lookahead>& own);

}  // namespace cdnasim
