#include "sim/exec/slice/finite_tests.h"

#include <algorithm>
#include <optional>
#include <set>

#include "sim/isa/timing_class.h"

namespace cdnasim {
namespace {

constexpr std::int64_t kExponentBits = 0x7F80'0000;
constexpr std::int64_t kOne = 0x3F80'0000;
constexpr std::size_t kLongestGuard = 48;
constexpr InstructionIndex kSearchWindow = 2000;

struct Source {
  const Instruction* instruction = nullptr;
  InstructionIndex index = 0;
};

/// The nearest instruction above `index` that writes the operand.
Source source_of(const FlowGraph& graph, InstructionIndex index, const Operand& operand) {
  const RegisterSet registers = registers_of(operand);
  for (InstructionIndex distance = 1; registers.any() && distance <= std::min(index, kSearchWindow); ++distance) {
    const InstructionIndex above = index - distance;
    if ((graph.use(above).writes & registers).any()) return {&graph.program().instructions[above], above};
  }
  return {};
}

bool is_exponent_mask(const FlowGraph& graph, InstructionIndex index, const Operand& operand) {
  if (operand.kind == Operand::Kind::Integer) return operand.integer == kExponentBits;
  const Instruction* source = source_of(graph, index, operand).instruction;
  return source != nullptr && source->mnemonic.ends_with("_mov_b32") && source->operands[1].integer == kExponentBits;
}

bool is_masked_exponent(const FlowGraph& graph, InstructionIndex index, const Operand& operand) {
  const auto [source, position] = source_of(graph, index, operand);
  return source != nullptr && source->mnemonic == "v_and_b32" &&
         (is_exponent_mask(graph, position, source->operands[1]) ||
          is_exponent_mask(graph, position, source->operands[2]));
}

/// The operands of a comparison that stand for the float under test; none if it tests something else.
std::vector<int> tested_operands(const FlowGraph& graph, InstructionIndex index) {
  const Instruction& instruction = graph.program().instructions[index];
  const std::string& name = instruction.mnemonic;
  if (name == "v_cmp_u_f32" || name == "v_cmp_o_f32") return {1, 2};
  const bool integers = name == "v_cmp_eq_u32" || name == "v_cmp_ne_u32";
  const bool floats =
      name == "v_cmp_eq_f32" || name == "v_cmp_neq_f32" || name == "v_cmp_lg_f32" || name == "v_cmp_nlg_f32";
  if (!integers && !floats) return {};
  for (const int tested : {1, 2}) {
    const Operand& other = instruction.operands[3 - tested];
    const bool exponent = floats || is_masked_exponent(graph, index, instruction.operands[tested]);
    if (exponent && is_exponent_mask(graph, index, other)) return {tested};
  }
  return {};
}

/// The s_and_saveexec_b64 that the comparison's result goes to.
std::optional<InstructionIndex> guard_of(const FlowGraph& graph, InstructionIndex comparison) {
  const std::vector<Instruction>& instructions = graph.program().instructions;
  const RegisterSet& result = graph.use(comparison).writes;
  for (InstructionIndex index = comparison + 1; index <= graph.blocks()[graph.block_of(comparison)].last; ++index) {
    if ((graph.use(index).reads & result).none()) continue;
    if (instructions[index].mnemonic == "s_and_saveexec_b64") return index;
    break;
  }
  return std::nullopt;
}

/// The vector instructions from the guard until EXEC is restored; nothing if that is far, or memory comes first.
std::optional<std::vector<InstructionIndex>> guarded_by(const FlowGraph& graph, const ExecRegions& regions,
                                                        InstructionIndex guard) {
  const int outer = regions.before(guard);
  std::vector<InstructionIndex> guarded;
  std::set<InstructionIndex> seen;
  std::vector<InstructionIndex> pending = graph.successors(guard);
  while (!pending.empty()) {
    const InstructionIndex index = pending.back();
    pending.pop_back();
    if (!seen.insert(index).second) continue;
    const Instruction& instruction = graph.program().instructions[index];
    const Unit unit = timing_class(instruction, graph.program().target).unit;
    const bool inside = regions.before(index) != outer;
    const Flow flow = flow_of(instruction);
    if (is_call(flow) || flow == Flow::ComputedJump) return std::nullopt;
    if (index == guard || seen.size() > kLongestGuard || (inside && (unit == Unit::Lds || unit == Unit::Vmem)))
      return std::nullopt;
    if (inside && unit == Unit::Valu) guarded.push_back(index);
    // s_or_saveexec_b64 restores EXEC only for a moment, between the two sides.
    if (inside && regions.after(index) == outer && instruction.mnemonic != "s_or_saveexec_b64") continue;
    for (const InstructionIndex successor : graph.successors(index)) pending.push_back(successor);
  }
  return guarded;
}

}  // namespace

std::vector<FiniteTest> find_finite_tests(const FlowGraph& graph, const ExecRegions& regions) {
  const std::vector<Instruction>& instructions = graph.program().instructions;
  std::vector<FiniteTest> tests;
  for (InstructionIndex index = 0; index < instructions.size(); ++index) {
    if (!instructions[index].mnemonic.starts_with("v_cmp_") || instructions[index].form == Instruction::Form::Sdwa)
      continue;
    const std::optional<InstructionIndex> guard = guard_of(graph, index);
    const std::vector<int> tested = guard ? tested_operands(graph, index) : std::vector<int>{};
    const auto guarded = tested.empty() ? std::nullopt : guarded_by(graph, regions, *guard);
    if (!guarded) continue;
    FiniteTest& test = tests.emplace_back(FiniteTest{index, instructions[index], *guarded});
    for (const int operand : tested)
      test.on_finite_value.operands[operand] = {.kind = Operand::Kind::Integer, .integer = kOne};
  }
  return tests;
}

}  // namespace cdnasim
