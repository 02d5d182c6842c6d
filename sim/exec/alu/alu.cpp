#include "sim/exec/alu/alu.h"

#include "sim/exec/alu/families.h"
#include "sim/exec/alu/operands.h"

namespace cdnasim {

Computation bind_alu(const Instruction& instruction, Target target) {
  // Exceptions are not modelled, so there are none to clear.
  if (instruction.mnemonic == "v_nop" || instruction.mnemonic == "v_clrexcp") return [](WaveState&) {};
  try {
    const bool scalar = instruction.mnemonic.starts_with("s_");
    if (Computation bound = scalar ? alu::bind_scalar(instruction) : alu::bind_lanewise(instruction, target)) {
      return bound;
    }
    return scalar ? alu::bind_state_access(instruction) : alu::bind_cross_lane(instruction);
  } catch (const alu::Malformed&) {
    return {};
  }
}

}  // namespace cdnasim
