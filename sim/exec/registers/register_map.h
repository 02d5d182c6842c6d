#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/isa/register_use.h"

namespace cdnasim {

/// Numbers the vector registers that a run uses from 0, in their order, so that a wave stores no others. A GEMM then
/// keeps a tenth of its registers, close together, which is what the host's caches and TLB need.
class RegisterMap {
 public:
  /// An operand that is used must be in `used` as a whole.
  explicit RegisterMap(const RegisterSet& used);

  int vgprs() const { return vgprs_; }
  int agprs() const { return agprs_; }

  /// Where a wave stores a vector register: the AGPRs follow the VGPRs.
  int slot(int index) const { return index < kFirstAgpr ? numbers_[index] : numbers_[index] - kFirstAgpr + vgprs_; }

  /// Operands that are not used get numbers that mean nothing.
  Instruction renumbered(Instruction instruction) const;

  /// The slots of those vector registers that are used.
  std::vector<int> slots(const RegisterSet& registers) const;

 private:
  RegisterSet used_;
  std::array<std::uint16_t, kVectorRegisters> numbers_{};
  int vgprs_ = 0;
  int agprs_ = 0;
};

}  // namespace cdnasim
