// How operations use patterns, and how those that know nothing of them get their lanes.
#pragma once

#include <cstdint>

#include "sim/exec/patterns/patterns.h"
#include "sim/exec/registers/register_map.h"
#include "sim/exec/wave/wave.h"

namespace cdnasim {

/// Wraps an operation that reads and writes lanes. A vector ALU instruction then runs only on inputs that are new.
Operation keeping_patterns(Operation operation, const Instruction& instruction, bool is_valu, const RegisterUse& use,
                           const RegisterMap& registers);

const Patterned* look_for_pattern(Wave& wave, int vgpr);

/// The pattern of an address register; null if it has none, or if some lane is inactive.
inline const Patterned* address_pattern(Wave& wave, int vgpr) {
  if (wave.state.patterned == nullptr || wave.state.exec() != kAllLanes) return nullptr;
  const Patterned& known = wave.state.patterned[vgpr];
  return known.pattern != nullptr ? &known : look_for_pattern(wave, vgpr);
}

/// Whether every lane's value, plus `addend` in 32 bits, is below `end`.
inline bool stays_below(const Patterned& values, std::uint32_t addend, std::int64_t end) {
  const std::int64_t first = values.shift + addend;
  return first + values.pattern->lowest >= 0 && first + values.pattern->highest < end;
}

}  // namespace cdnasim
