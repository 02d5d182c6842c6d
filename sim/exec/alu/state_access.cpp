// s_getreg and s_setreg, and the scalar instructions that index registers by M0.
#include <string_view>
#include <utility>

#include "sim/exec/alu/families.h"
#include "sim/exec/alu/operands.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::alu {
namespace {

using enum Operand::Kind;

U32 status(const WaveState& wave) {
  constexpr U32 kValid = 1 << 16;
  return U32{wave.scc} | U32{wave.exec() == 0} << 9 | U32{wave.scalar_pair(kVcc) == 0} << 10 | kValid;
}

constexpr std::pair<std::string_view, U32 (*)(const WaveState&)> kReadableRegisters[] = {
    {"HW_REG_MODE", [](const WaveState& wave) { return wave.mode; }},
    {"HW_REG_STATUS", status},
    {"HW_REG_HW_ID", [](const WaveState& wave) { return wave.hardware_id; }},
    {"HW_REG_XCC_ID", [](const WaveState& wave) { return wave.xcd; }},
    {"HW_REG_SH_MEM_BASES", [](const WaveState&) { return pack(kPrivateAperture >> 48, kSharedAperture >> 48); }},
};

/// The words between the parentheses of hwreg(...) or gpr_idx(...).
std::vector<std::string_view> arguments_at(const Instruction& instruction, std::size_t position) {
  const std::string_view name = operand_at(instruction, position).name;
  const std::size_t open = name.find('(');
  if (open == std::string_view::npos || !name.ends_with(')')) throw Malformed();
  std::vector<std::string_view> words = split(name.substr(open + 1, name.size() - open - 2), ',');
  for (std::string_view& word : words) word = trim(word);
  return words;
}

struct RegisterField {
  std::string_view name;
  U32 offset = 0;
  U32 width = 32;
};

RegisterField register_field_at(const Instruction& instruction, std::size_t position) {
  const std::vector<std::string_view> words = arguments_at(instruction, position);
  if (words.size() == 1) return {words[0]};
  if (words.size() != 3) throw Malformed();
  return {words[0], static_cast<U32>(parse_integer(words[1]).value_or(0)),
          static_cast<U32>(parse_integer(words[2]).value_or(32))};
}

Computation get_register(const Instruction& instruction) {
  const int destination = register_at(instruction, 0, Scalar);
  const RegisterField field = register_field_at(instruction, 1);
  for (const auto& known : kReadableRegisters) {
    if (known.first != field.name) continue;
    return [=, read = known.second, offset = field.offset, width = field.width](WaveState& wave) {
      wave.scalars[destination] = bit_field(read(wave), offset, width);
    };
  }
  return [text = instruction.text](WaveState&) { throw KernelFault(text + " reads a register that is not modelled"); };
}

Computation set_register(const Instruction& instruction) {
  const RegisterField field = register_field_at(instruction, 0);
  const Uniform source = uniform_at(instruction, 1, type_of<U32>());
  // The others are read-only, or matter only to a trap handler.
  const U32 mask = field.name == "HW_REG_MODE" ? shift_left(ones<U32>(field.width), field.offset) : 0;
  return [=, offset = field.offset](WaveState& wave) {
    const U32 bits = shift_left<U32>(source.read(wave), offset) & mask;
    if ((bits & ~wave.mode & kVectorSkipBit) != 0) throw KernelFault("VSKIP can be turned on only by s_setvskip");
    wave.mode = (wave.mode & ~mask) | bits;
  };
}

/// The slots of gpr_idx(...) at their place in M0.
U32 indexed_slots_at(const Instruction& instruction, std::size_t position) {
  constexpr std::string_view kSlots[] = {"SRC0", "SRC1", "SRC2", "DST"};
  if (const Operand& operand = operand_at(instruction, position); operand.kind == Integer) {
    return (operand.integer & 15) << 12;
  }
  U32 slots = 0;
  for (const std::string_view word : arguments_at(instruction, position)) {
    for (int slot = 0; slot < 4; ++slot) slots |= U32{word == kSlots[slot]} << (12 + slot);
  }
  return slots;
}

void set_index(WaveState& wave, U32 index) { wave.scalars[kM0] = (wave.scalars[kM0] & ~0xffU) | (index & 0xff); }
void set_slots(WaveState& wave, U32 slots) { wave.scalars[kM0] = (wave.scalars[kM0] & ~0xf000U) | slots; }

Computation indexing_on(const Instruction& instruction) {
  const Uniform index = uniform_at(instruction, 0, type_of<U32>());
  return [index, slots = indexed_slots_at(instruction, 1)](WaveState& wave) {
    set_index(wave, index.read(wave));
    set_slots(wave, slots);
    wave.mode |= kGprIndexing;
  };
}

Computation indexing_off(const Instruction&) {
  return [](WaveState& wave) { wave.mode &= ~kGprIndexing; };
}

Computation indexing_index(const Instruction& instruction) {
  return [index = uniform_at(instruction, 0, type_of<U32>())](WaveState& wave) { set_index(wave, index.read(wave)); };
}

Computation indexing_slots(const Instruction& instruction) {
  return [slots = indexed_slots_at(instruction, 0)](WaveState& wave) { set_slots(wave, slots); };
}

/// As for any scalar operand, a source that is out of range reads s0 and such a destination is not written.
template <class T, bool kIndexesSource>
Computation move_relative(const Instruction& instruction) {
  constexpr int kDwords = type_of<T>().dwords();
  const int destination = register_at(instruction, 0, Scalar, kDwords);
  return [destination, source = uniform_at(instruction, 1, type_of<T>())](WaveState& wave) {
    const U64 indexed = U64{wave.scalars[kM0]} + (kIndexesSource ? source.index : destination);
    const bool in_range = indexed + kDwords <= kScalarRegisters;
    if (!kIndexesSource && !in_range) return;
    Uniform from = source;
    if (kIndexesSource) from.index = in_range ? indexed : 0;
    const U64 value = from.read(wave, kDwords == 2);
    for (int i = 0; i < kDwords; ++i) wave.scalars[(kIndexesSource ? destination : indexed) + i] = value >> 32 * i;
  };
}

constexpr Binder kStateBinders[] = {
    {"s_getreg_b32", get_register},
    {"s_setreg_b32", set_register},
    {"s_setreg_imm32_b32", set_register},
    {"s_set_gpr_idx_on", indexing_on},
    {"s_set_gpr_idx_off", indexing_off},
    {"s_set_gpr_idx_idx", indexing_index},
    {"s_set_gpr_idx_mode", indexing_slots},
    {"s_movrels_b32", move_relative<U32, true>},
    {"s_movrels_b64", move_relative<U64, true>},
    {"s_movreld_b32", move_relative<U32, false>},
    {"s_movreld_b64", move_relative<U64, false>},
};

}  // namespace

Computation bind_state_access(const Instruction& instruction) { return bind_by_mnemonic(kStateBinders, instruction); }

}  // namespace cdnasim::alu
