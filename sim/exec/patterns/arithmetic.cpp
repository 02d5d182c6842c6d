#include "sim/exec/patterns/arithmetic.h"

#include <algorithm>
#include <tuple>

#include "sim/exec/alu/operands.h"
#include "sim/exec/patterns/algebra.h"
#include "sim/exec/patterns/shortcuts.h"

namespace cdnasim {
namespace {

/// One dword of a source: a vector register by its slot, or else a uniform value.
struct Dword {
  int slot = -1;
  alu::Uniform uniform;
};

struct Operands {
  std::array<std::array<Dword, 2>, 3> sources;
  int result = 0;  ///< A slot, or the scalar pair of a comparison.
  int carry = -1;  ///< A scalar pair.
};

CDNASIM_INLINE bool read(const Dword& dword, Wave& wave, Patterned& value) {
  if (dword.slot < 0) {
    value = wave.workgroup->patterns->uniform(dword.uniform.read(wave.state));
    return true;
  }
  value = wave.state.patterned[dword.slot];
  if (value.pattern != nullptr) return true;
  const Patterned* found = look_for_pattern(wave, dword.slot);
  if (found != nullptr) value = *found;
  return found != nullptr;
}

CDNASIM_INLINE bool read(const std::array<Dword, 2>& source, Wave& wave, Patterned& value) {
  return read(source[0], wave, value);
}

CDNASIM_INLINE bool read(const std::array<Dword, 2>& source, Wave& wave, WidePatterned& value) {
  return read(source[0], wave, value.low) && read(source[1], wave, value.high);
}

CDNASIM_INLINE bool write(const Patterned& value, const Operands& operands, WaveState& state) {
  if (value.pattern == nullptr) return false;
  state.patterned[operands.result] = value.unwritten_copy();
  return true;
}

CDNASIM_INLINE bool write(const WidePatterned& value, const Operands& operands, WaveState& state) {
  if (!write(value.low, operands, state)) return false;
  state.patterned[operands.result + 1] = value.high.unwritten_copy();
  if (operands.carry >= 0) state.set_scalar_pair(operands.carry, value.carries ? kAllLanes : 0);
  return true;
}

CDNASIM_INLINE bool write(std::optional<bool> holds, const Operands& operands, WaveState& state) {
  if (holds) state.set_scalar_pair(operands.result, *holds ? kAllLanes : 0);
  return holds.has_value();
}

/// Throws alu::Malformed.
std::array<Dword, 2> source_at(const Instruction& instruction, std::size_t position, bool wide,
                               const RegisterMap& registers) {
  const Operand& operand = alu::operand_at(instruction, position);
  if (operand.neg || operand.abs || operand.sext || operand.kind == Operand::Kind::Named) throw alu::Malformed();
  if (operand.kind == Operand::Kind::Vector)
    return {{{registers.slot(operand.index)}, {wide ? registers.slot(operand.index + 1) : -1}}};
  const alu::Uniform low =
      alu::uniform_at(instruction, position, wide ? alu::type_of<alu::U64>() : alu::type_of<alu::U32>());
  return {{{-1, low}, {-1, {low.constant >> 32, low.kind, static_cast<alu::U8>(low.index + 1)}}}};
}

/// A row takes the Algebra and then its sources, whose types give their widths.
template <class Row, class Signature = decltype(&Row::operator())>
struct ArithmeticRow;

template <class Row, class Result, class... Sources>
struct ArithmeticRow<Row, Result (Row::*)(Algebra, Sources...) const> {
  template <std::size_t... kIndex>
  CDNASIM_INLINE static bool run(const Operands& operands, Wave& wave, std::index_sequence<kIndex...>) {
    std::tuple<std::decay_t<Sources>...> values;
    return wave.state.exec() == kAllLanes && (read(operands.sources[kIndex], wave, std::get<kIndex>(values)) && ...) &&
           write(Row{}(Algebra(*wave.workgroup->patterns), std::get<kIndex>(values)...), operands, wave.state);
  }

  static Operation bind(const Instruction& instruction, const RegisterMap& registers, const Operation& otherwise) {
    constexpr std::array kWide{std::is_same_v<Sources, Algebra::Wide>...};
    const std::size_t first = instruction.operands.size() - kWide.size();
    Operands operands;
    for (std::size_t i = 0; i < kWide.size(); ++i)
      operands.sources[i] = source_at(instruction, first + i, kWide[i], registers);
    constexpr bool kCompares = std::is_same_v<Result, std::optional<bool>>;
    operands.result = kCompares ? alu::register_at(instruction, 0, Operand::Kind::Scalar, 2)
                                : registers.slot(instruction.operands[0].index);
    if (first == 2) operands.carry = alu::register_at(instruction, 1, Operand::Kind::Scalar, 2);
    return [operands, otherwise](Wave& wave, Effects& effects) {
      if (!run(operands, wave, std::index_sequence_for<Sources...>{})) otherwise(wave, effects);
    };
  }
};

struct Rule {
  template <class Row>
  constexpr Rule(std::string_view name, Row) : mnemonic(name), bind(ArithmeticRow<Row>::bind) {}

  std::string_view mnemonic;
  Operation (*bind)(const Instruction&, const RegisterMap&, const Operation&);
};

std::optional<bool> negated(std::optional<bool> holds) { return holds ? std::optional(!*holds) : std::nullopt; }

using V = Algebra::Value;
using W = Algebra::Wide;

constexpr Rule kRules[] = {
    {"v_mov_b32", [](Algebra, V a) { return a; }},
    {"v_add_u32", [](Algebra x, V a, V b) { return x.add(a, b); }},
    {"v_add3_u32", [](Algebra x, V a, V b, V c) { return x.add(x.add(a, b), c); }},
    {"v_sub_u32", [](Algebra x, V a, V b) { return x.subtract(a, b); }},
    {"v_subrev_u32", [](Algebra x, V a, V b) { return x.subtract(b, a); }},
    {"v_mul_lo_u32", [](Algebra x, V a, V b) { return x.multiply_add(a, b, x.constant(0)); }},
    {"v_lshlrev_b32", [](Algebra x, V n, V a) { return x.shift_add(a, n, x.constant(0)); }},
    {"v_lshl_add_u32", [](Algebra x, V a, V n, V b) { return x.shift_add(a, n, b); }},
    {"v_add_lshl_u32", [](Algebra x, V a, V b, V n) { return x.shift_add(x.add(a, b), n, x.constant(0)); }},
    {"v_or_b32", [](Algebra x, V a, V b) { return x.shift_or(a, x.constant(0), b); }},
    {"v_lshl_or_b32", [](Algebra x, V a, V n, V b) { return x.shift_or(a, n, b); }},
    {"v_ashrrev_i32", [](Algebra x, V n, V a) { return x.shift_right_signed(a, n); }},
    {"v_mov_b64", [](Algebra, W a) { return a; }},
    {"v_lshl_add_u64", [](Algebra x, W a, V n, W b) { return x.shift_add(a, n, b, 4); }},
    {"v_lshlrev_b64", [](Algebra x, V n, W a) { return x.shift_add(a, n, {x.constant(0), x.constant(0)}, 31); }},
    {"v_mad_u64_u32", [](Algebra x, V a, V b, W c) { return x.multiply_add(a, b, c); }},
    {"v_cmp_lt_u32", [](Algebra, V a, V b) { return Algebra::less(a, b); }},
    {"v_cmp_gt_u32", [](Algebra, V a, V b) { return Algebra::less(b, a); }},
    {"v_cmp_ge_u32", [](Algebra, V a, V b) { return negated(Algebra::less(a, b)); }},
    {"v_cmp_le_u32", [](Algebra, V a, V b) { return negated(Algebra::less(b, a)); }},
    {"v_cmp_lt_i32", [](Algebra, V a, V b) { return Algebra::less_signed(a, b); }},
    {"v_cmp_gt_i32", [](Algebra, V a, V b) { return Algebra::less_signed(b, a); }},
    {"v_cmp_ge_i32", [](Algebra, V a, V b) { return negated(Algebra::less_signed(a, b)); }},
    {"v_cmp_le_i32", [](Algebra, V a, V b) { return negated(Algebra::less_signed(b, a)); }},
};

}  // namespace

Operation by_arithmetic(Operation otherwise, const Instruction& instruction, const RegisterMap& registers) {
  const Rule* rule = std::ranges::find(kRules, instruction.mnemonic, &Rule::mnemonic);
  if (rule == std::end(kRules) || !instruction.modifiers.empty() || instruction.form > Instruction::Form::Vop3)
    return otherwise;
  try {
    return rule->bind(instruction, registers, otherwise);
  } catch (const alu::Malformed&) {
    return otherwise;
  }
}

}  // namespace cdnasim
