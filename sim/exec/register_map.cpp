#include "sim/exec/register_map.h"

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

std::vector<int> RegisterMap::renumbered(const RegisterSet& registers) const {
  std::vector<int> numbers;
  for (int index = 0; index < kVectorRegisters; ++index) {
    if (registers[kFirstVectorBit + index] && used_[kFirstVectorBit + index]) numbers.push_back(numbers_[index]);
  }
  return numbers;
}

}  // namespace cdnasim
