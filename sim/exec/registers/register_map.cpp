#include "sim/exec/registers/register_map.h"

namespace cdnasim {

RegisterMap::RegisterMap(const RegisterSet& used) : used_(used) {
  for (int index = 0; index < kVectorRegisters; ++index) {
    if (used[kFirstVectorBit + index]) numbers_[index] = index < kFirstAgpr ? vgprs_++ : kFirstAgpr + agprs_++;
  }
}

Instruction RegisterMap::renumbered(Instruction instruction) const {
  for (Operand& operand : instruction.operands) {
    if (operand.kind == Operand::Kind::Vector) operand.index = numbers_[operand.index];
  }
  return instruction;
}

std::vector<int> RegisterMap::slots(const RegisterSet& registers) const {
  std::vector<int> found;
  for_each_register(registers & used_, [&](int bit) {
    if (is_vector_bit(bit)) found.push_back(slot(bit - kFirstVectorBit));
  });
  return found;
}

}  // namespace cdnasim
