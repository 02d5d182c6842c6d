// Address arithmetic on patterns. Waves that differ by a constant share it, and none of them touches its lanes.
#pragma once

#include "sim/exec/registers/register_map.h"
#include "sim/exec/wave/wave.h"

namespace cdnasim {

/// Wraps a vector ALU operation, which then runs only where its result does not follow from its sources' patterns.
Operation by_arithmetic(Operation otherwise, const Instruction& instruction, const RegisterMap& registers);

}  // namespace cdnasim
