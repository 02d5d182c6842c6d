// The binders behind bind_alu. Each is empty for a mnemonic of another family, and may throw Malformed.
#pragma once

#include <span>
#include <string_view>

#include "sim/exec/alu/alu.h"

namespace cdnasim::alu {

/// Scalar arithmetic, logic and comparisons.
Computation bind_scalar(const Instruction& instruction);

/// Scalar instructions on hardware registers, and those that index registers.
Computation bind_state_access(const Instruction& instruction);

/// Vector instructions in which each lane computes its own result.
Computation bind_lanewise(const Instruction& instruction, Target target);

/// Vector instructions that move dwords between lanes or swap registers.
Computation bind_cross_lane(const Instruction& instruction);

/// A row of a family whose instructions are each bound in their own way.
struct Binder {
  std::string_view mnemonic;
  Computation (*bind)(const Instruction&);
};

inline Computation bind_by_mnemonic(std::span<const Binder> binders, const Instruction& instruction) {
  for (const Binder& binder : binders) {
    if (binder.mnemonic == instruction.mnemonic) return binder.bind(instruction);
  }
  return {};
}

}  // namespace cdnasim::alu
