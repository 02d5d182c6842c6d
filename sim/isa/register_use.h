// Which registers an instruction reads and writes, the implicit ones included.
#pragma once

#include <bitset>

#include "sim/isa/instruction.h"

namespace cdnasim {

// A RegisterSet holds the scalar registers, then the vector registers, then SCC and the mode register.
inline constexpr int kFirstVectorBit = kScalarRegisters;
inline constexpr int kSccBit = kFirstVectorBit + kVectorRegisters;
inline constexpr int kModeBit = kSccBit + 1;
using RegisterSet = std::bitset<kModeBit + 1>;

struct RegisterUse {
  RegisterSet reads;  ///< With EXEC, M0, VCC, SCC and mode where they matter, and a destination that is partly kept.
  RegisterSet writes;
  RegisterSet address;   ///< Of a memory or LDS instruction: the reads that decide where, and in which lanes.
  RegisterSet data;      ///< Of a store, atomic or permute: the reads that it sends.
  int destinations = 0;  ///< How many leading operands are written.
};

RegisterUse register_use(const Instruction& instruction);
RegisterSet registers_of(const Operand& operand);

/// "v[4:7], s3, m0"
std::string register_names(const RegisterSet& registers);

}  // namespace cdnasim
