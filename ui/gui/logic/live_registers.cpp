#include "ui/gui/logic/live_registers.h"

namespace cdnasim::gui {
namespace {

RegisterSet register_range(int first, int count) {
  const RegisterSet all = RegisterSet().set();
  return all >> (all.size() - count) << first;
}

bool falls_through(const Instruction& instruction) {
  const std::string& name = instruction.mnemonic;
  return name != "s_branch" && name != "s_setpc_b64" && !name.starts_with("s_endpgm");
}

}  // namespace

std::vector<RegisterSet> live_registers(const Program& program) {
  const std::size_t count = program.instructions.size();
  std::vector<RegisterUse> uses;
  uses.reserve(count);
  for (const Instruction& instruction : program.instructions) uses.push_back(register_use(instruction));

  std::vector<RegisterSet> before(count + 1), live(count);
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t index = count; index-- > 0;) {
      const Instruction& instruction = program.instructions[index];
      RegisterSet after = falls_through(instruction) ? before[index + 1] : RegisterSet();
      if (instruction.branch_target < count) after |= before[instruction.branch_target];
      const RegisterSet needed = uses[index].reads | (after & ~uses[index].writes);
      grew |= needed != before[index];
      before[index] = needed;
      live[index] = needed | uses[index].writes;
    }
  }
  return live;
}

RegisterSet vector_part(const RegisterSet& registers) {
  static const RegisterSet kVectors = register_range(kFirstVectorBit, kVectorRegisters);
  return registers & kVectors;
}

RegisterSet scalar_part(const RegisterSet& registers) {
  static const RegisterSet kScalars = register_range(0, kFlatScratch);
  return registers & kScalars;
}

}  // namespace cdnasim::gui
