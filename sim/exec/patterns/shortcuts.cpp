#include "sim/exec/patterns/shortcuts.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "sim/exec/patterns/arithmetic.h"

namespace cdnasim {
namespace {

/// A vector ALU instruction whose only result is one vector register. Registers are numbered as they are stored.
struct Formula {
  std::array<std::uint16_t, Patterns::Inputs::kMost> inputs{};  ///< The vector ones, then the scalar ones.
  int vectors = 0, count = 0;
  int result = 0;
};

std::optional<Formula> formula_of(const Instruction& instruction, const RegisterUse& use,
                                  const RegisterMap& registers) {
  RegisterSet reads = use.reads;
  reads.reset(kExec).reset(kExec + 1);
  const std::vector<int> results = registers.slots(use.writes);
  std::vector<int> inputs = registers.slots(reads);
  Formula formula{.vectors = static_cast<int>(inputs.size())};
  for_each_register(reads, [&](int bit) {
    if (bit < kScalarRegisters) inputs.push_back(bit);
  });
  const bool names_exec = std::ranges::any_of(instruction.operands, [](const Operand& operand) {
    return registers_of(operand)[kExec] || registers_of(operand)[kExec + 1];
  });
  if (use.writes.count() != 1 || results.size() != 1 || inputs.size() != reads.count() ||
      inputs.size() > formula.inputs.size() || names_exec) {
    return std::nullopt;
  }
  std::ranges::copy(inputs, formula.inputs.begin());
  formula.count = static_cast<int>(inputs.size());
  formula.result = results.front();
  return formula;
}

const Patterned& with_pattern(Wave& wave, int slot) {
  Patterned& known = wave.state.patterned[slot];
  if (known.pattern == nullptr) {
    wave.used_lanes = true;
    known = wave.workgroup->patterns->find(wave.state.vectors[slot]);
  }
  return known;
}

void compute(const Formula& formula, const Operation& on_lanes, Wave& wave, Effects& effects) {
  Patterns& patterns = *wave.workgroup->patterns;
  if (wave.state.exec() != kAllLanes || !patterns.worth_trying(wave.current)) return on_lanes(wave, effects);
  Patterns::Inputs inputs{.instruction = wave.current};
  bool patterned = true;
  for (int i = 0; i < formula.vectors; ++i) {
    const Patterned& source = with_pattern(wave, formula.inputs[i]);
    patterned = patterned && source.pattern != nullptr;
    inputs.values[i] = std::uint64_t{source.number} << 32 | source.shift;
  }
  for (int i = formula.vectors; i < formula.count; ++i) inputs.values[i] = wave.state.scalars[formula.inputs[i]];
  Patterns::Computed& computed = patterns.slot_of(inputs);
  if (computed.inputs == inputs) {
    wave.state.patterned[formula.result] = computed.result;
    return patterns.note_hit(wave.current);
  }
  patterns.note_miss(wave.current);
  on_lanes(wave, effects);
  const Patterned& result = with_pattern(wave, formula.result);
  if (patterned && result.pattern != nullptr) computed = {inputs, result.unwritten_copy()};
}

}  // namespace

Operation keeping_patterns(Operation operation, const Instruction& instruction, bool is_valu, const RegisterUse& use,
                           const RegisterMap& registers) {
  Operation on_lanes = [operation = std::move(operation), used = registers.slots(use.reads | use.writes),
                        written = registers.slots(use.writes)](Wave& wave, Effects& effects) {
    for (const int slot : used) wave.state.written_out(slot);
    for (const int slot : written) wave.state.patterned[slot] = {};
    wave.used_lanes = true;
    operation(wave, effects);
  };
  if (!is_valu) return on_lanes;
  if (const std::optional<Formula> formula = formula_of(instruction, use, registers)) {
    on_lanes = [formula = *formula, on_lanes = std::move(on_lanes)](Wave& wave, Effects& effects) {
      compute(formula, on_lanes, wave, effects);
    };
  }
  return by_arithmetic(std::move(on_lanes), instruction, registers);
}

const Patterned* look_for_pattern(Wave& wave, int vgpr) {
  Patterns& patterns = *wave.workgroup->patterns;
  wave.used_lanes = true;
  if (!patterns.worth_trying(wave.current)) return nullptr;
  const std::size_t known = patterns.size();
  const Patterned& found = with_pattern(wave, vgpr);
  if (found.pattern != nullptr && patterns.size() == known) {
    patterns.note_hit(wave.current);
  } else {
    patterns.note_miss(wave.current);
  }
  return found.pattern != nullptr ? &found : nullptr;
}

}  // namespace cdnasim
