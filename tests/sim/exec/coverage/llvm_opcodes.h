// One example of every instruction that LLVM assembles for a target, made from LLVM's own tables.
#pragma once

#include <random>
#include <set>
#include <string>
#include <vector>

#include "model/machine/basics.h"
#include "sim/isa/register_use.h"

namespace cdnasim::testing {

struct OpcodeExample {
  Instruction instruction;
  RegisterSet reads, writes;  ///< According to LLVM.
  unsigned opcode = 0;
  std::string mir;  ///< As llc reads it. Only from varied_examples, and empty if the compiler has no such instruction.
};

struct OpcodeSurvey {
  std::vector<OpcodeExample> examples;
  std::set<std::string> without_example;  ///< Mnemonics that the assembler knows, but took none of our operands for.
};

const OpcodeSurvey& llvm_opcodes(Target target);

/// The same opcodes with random modifiers, and with operands that often fall on the same few registers. Those that the
/// assembler refuses are left out.
std::vector<OpcodeExample> varied_examples(Target target, const std::vector<unsigned>& opcodes, std::mt19937& random);

}  // namespace cdnasim::testing
