// One example of every instruction that LLVM assembles for a target, made from LLVM's own tables.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/machine/basics.h"
#include "sim/isa/register_use.h"

namespace cdnasim::testing {

struct OpcodeExample {
  Instruction instruction;
  RegisterSet reads, writes;  ///< According to LLVM.
};

struct OpcodeSurvey {
  std::vector<OpcodeExample> examples;
  std::set<std::string> without_example;  ///< Mnemonics that the assembler knows, but took none of our operands for.
};

const OpcodeSurvey& llvm_opcodes(Target target);

}  // namespace cdnasim::testing
