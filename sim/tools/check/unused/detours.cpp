// Lane masks are combined bit by bit, so one lane stands for all. It is taken along every way, with every outcome of
// the comparisons that reach EXEC.
#include "sim/tools/check/unused/detours.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "sim/tools/check/undefined/flow_rules.h"

namespace cdnasim::check {
namespace {

constexpr std::size_t kLongestDetour = 2000;
constexpr std::size_t kMostCases = 256;

struct LaneCase {
  bool was_active = false;
  std::map<int, bool> masks;  ///< The lane's bit of each pair of scalar registers, where it is known. EXEC's always is.

  auto operator<=>(const LaneCase&) const = default;
};
using LaneCases = std::set<LaneCase>;

bool writes_exec(const InstructionFacts& facts) { return facts.use.writes[kExec] || facts.use.writes[kExec + 1]; }

bool is_plain_branch(const InstructionFacts& facts) {
  return facts.timing.unit == Unit::Branch && facts.instruction->branch_target != kNoInstruction &&
         facts.writes.empty() && !facts.instruction->mnemonic.starts_with("s_cbranch_i_fork");
}

bool changes_way(const InstructionFacts& facts) { return writes_exec(facts) || is_plain_branch(facts); }

/// Each case once for each value that the operand can have. A constant is filed under -1 or -2.
LaneCases with_values_of(const FlowOperand& operand, int key, const LaneCases& cases) {
  LaneCases split;
  for (LaneCase one : cases) {
    if (operand.count == 0) one.masks.erase(key);
    if (operand.count == 0 && operand.constant == 0) one.masks[key] = false;
    const bool known = one.masks.contains(key);
    for (const bool value : {false, true}) {
      if (!known) one.masks[key] = value;
      split.insert(one);
    }
  }
  return split;
}

LaneCases through_gate(const InstructionFacts& facts, const FlowRule& rule, LaneCases cases) {
  using Op = FlowRule::Gate::Op;
  std::array<int, 2> keys{};
  for (int position = 0; position < 2; ++position) {
    const FlowOperand& source = rule.sources[position];
    keys[position] = source.count > 0 ? source.first : -1 - position;
    cases = with_values_of(source, keys[position], cases);
  }
  LaneCases after;
  for (LaneCase one : cases) {
    const FlowRule::Gate& gate = rule.gate;
    const bool a = one.masks[keys[0]] != gate.inverts_first, b = one.masks[keys[1]] != gate.inverts_second;
    const bool result = (gate.op == Op::And ? a && b : (gate.op == Op::Or ? a || b : a != b)) != gate.inverts_result;
    one.masks.erase(-1);
    one.masks.erase(-2);
    one.masks[rule.result.first] = rule.saves_exec ? one.masks[kExec] : result;
    if (writes_exec(facts)) one.masks[kExec] = result;
    after.insert(std::move(one));
  }
  return after;
}

/// Nothing if the instruction does more than compute.
std::optional<LaneCases> through(const InstructionFacts& facts, const UseRule& use, const LaneCases& cases) {
  const std::string& name = facts.instruction->mnemonic;
  if (name == "s_nop" || name == "s_waitcnt") return cases;
  if (facts.timing.unit == Unit::Salu && use.by_lane) {
    const FlowRule rule = flow_rule(facts);
    const auto is_known = [&](const FlowOperand& source) {
      return source.count > 0 &&
             std::ranges::any_of(cases, [&](auto& one) { return one.masks.contains(source.first); });
    };
    const bool is_ordinary =
        rule.result.first == kExec || rule.result.first < kFlatScratch || rule.result.first == kVcc;
    if (is_ordinary && (writes_exec(facts) || std::ranges::any_of(rule.sources, is_known)))
      return through_gate(facts, rule, cases);
  }
  if (use.acts) return std::nullopt;
  if (facts.writes.front() >= kFirstVectorBit) return cases;
  LaneCases after;
  for (LaneCase one : cases) {
    for (const int bit : facts.writes) one.masks.erase(bit - bit % 2);
    after.insert(std::move(one));
  }
  return after;
}

void add_detour(InstructionIndex start, const std::vector<InstructionFacts>& facts, const std::vector<UseRule>& rules,
                Detours& detours) {
  std::map<InstructionIndex, LaneCases> ahead{{start, {{false, {{kExec, false}}}, {true, {{kExec, true}}}}}};
  RegisterSet writes;
  bool parted = false;
  int ends = 0;
  while (!ahead.empty()) {
    const auto [index, cases] = *ahead.begin();
    ahead.erase(index);
    const auto is_restored = [](const LaneCase& one) { return one.masks.at(kExec) == one.was_active; };
    if (parted && ahead.empty() && std::ranges::all_of(cases, is_restored)) {
      detours.emplace(index, Detour{start, writes.reset(kExec).reset(kExec + 1)});
      parted = false;
      // EXEC may be whole for a moment between the two sides of a condition.
      if (++ends == 2) return;
    }
    if (index >= std::min(facts.size(), start + kLongestDetour) || cases.size() > kMostCases) return;
    const Instruction& instruction = *facts[index].instruction;
    parted |= changes_way(facts[index]);
    if (is_plain_branch(facts[index])) {
      if (instruction.branch_target <= index) return;
      for (const LaneCase& one : cases) {
        const bool active = one.masks.at(kExec);
        if (!active || instruction.mnemonic != "s_cbranch_execz") ahead[instruction.branch_target].insert(one);
        if (instruction.mnemonic != "s_branch" && (!active || instruction.mnemonic != "s_cbranch_execnz"))
          ahead[index + 1].insert(one);
      }
    } else if (std::optional<LaneCases> after = through(facts[index], rules[index], cases)) {
      writes |= facts[index].use.writes;
      ahead[index + 1].merge(*after);
    } else {
      return;
    }
  }
}

}  // namespace

Detours find_detours(const std::vector<InstructionFacts>& facts, const std::vector<UseRule>& rules) {
  Detours detours;
  for (InstructionIndex start = 0; start < facts.size(); ++start) {
    if (changes_way(facts[start])) add_detour(start, facts, rules, detours);
  }
  return detours;
}

}  // namespace cdnasim::check
