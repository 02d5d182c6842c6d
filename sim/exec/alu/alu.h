// What the instructions that touch only registers compute.
#pragma once

#include <functional>

#include "sim/exec/registers/wave_state.h"

namespace cdnasim {

/// An instruction with its operands and modifiers resolved, so that running it sees no string.
using Computation = std::function<void(WaveState&)>;

/// Scalar and vector ALU instructions, s_getreg and s_setreg. Empty for MFMA, for control flow and whatever reads
/// the program counter, for memory, and for an instruction that has no semantics.
Computation bind_alu(const Instruction& instruction, Target target);

}  // namespace cdnasim
