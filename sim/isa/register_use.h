// Which registers an instruction reads and writes, the implicit ones included.
#pragma once

#include <bit>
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
bool writes_exec(const Instruction& instruction);
RegisterSet registers_of(const Operand& operand);

/// "v[4:7], s3, m0"
std::string register_names(const RegisterSet& registers);

/// Calls `action` with the number of each register in the set.
template <class Action>
void for_each_register(const RegisterSet& registers, const Action& action) {
  const RegisterSet low_word = ~std::uint64_t{0};
  RegisterSet rest = registers;
  for (int first = 0; rest.any(); first += 64, rest >>= 64) {
    for (std::uint64_t bits = (rest & low_word).to_ullong(); bits != 0; bits &= bits - 1) {
      action(first + std::countr_zero(bits));
    }
  }
}

constexpr bool is_vector_bit(int bit) { return bit >= kFirstVectorBit && bit < kSccBit; }

}  // namespace cdnasim
