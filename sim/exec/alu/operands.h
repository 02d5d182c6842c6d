// Operands that are the same in every lane, and the registers that a vector operand stands for.
#pragma once

#include <exception>

#include "sim/exec/alu/mode.h"
#include "sim/exec/registers/wave_state.h"

namespace cdnasim::alu {

/// Thrown while binding an instruction whose operands do not suit its mnemonic.
struct Malformed : std::exception {};

/// Operand number `position`. Throws Malformed, as do the others below, where the instruction has no such operand.
const Operand& operand_at(const Instruction& instruction, std::size_t position);

/// The first of the `count` registers of this kind that the operand names.
int register_at(const Instruction& instruction, std::size_t position, Operand::Kind kind, int count = 1);

/// A scalar register or pair, a constant or a condition.
struct Uniform {
  enum class Kind : U8 { Register, Constant, Scc, VccZero, ExecZero };

  U64 constant = 0;
  Kind kind = Kind::Constant;
  U8 index = 0;

  U64 read(const WaveState& wave, bool pair = false) const {
    if (kind == Kind::Register) return pair ? wave.scalar_pair(index) : wave.scalars[index];
    if (kind == Kind::Constant) return constant;
    return kind == Kind::Scc ? wave.scc : wave.scalar_pair(kind == Kind::VccZero ? kVcc : kExec) == 0;
  }
};

Uniform uniform_at(const Instruction& instruction, std::size_t position, Type type);

/// The places of an instruction that s_set_gpr_idx_on can offset, in the order of their bits in M0.
enum class Slot : U8 { Source0, Source1, Source2, Destination };

/// The `count` registers from `index`, offset by M0 while indexing is on. Null if the wave has no such registers.
inline Lanes* indexed_registers(const WaveState& wave, int index, int count, Slot slot) {
  if ((wave.mode & kGprIndexing) == 0) [[likely]] {
    return &wave.vector(index);
  }
  const U32 m0 = wave.scalars[kM0];
  const int offset = (m0 >> 12 >> static_cast<int>(slot) & 1) != 0 ? m0 & 0xff : 0;
  const int first = &wave.vector(index) - wave.vectors + offset;
  return first + count <= wave.vector_count ? wave.vectors + first : nullptr;
}

/// A source that is out of range reads v0.
inline const Lanes* source_registers(const WaveState& wave, int index, int count, Slot slot) {
  const Lanes* registers = indexed_registers(wave, index, count, slot);
  return registers != nullptr ? registers : wave.vectors;
}

}  // namespace cdnasim::alu
