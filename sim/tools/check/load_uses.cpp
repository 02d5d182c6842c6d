#include "sim/tools/check/load_uses.h"

#include <algorithm>

#include "sim/isa/mnemonic.h"
#include "sim/support/text.h"

namespace cdnasim::check {
namespace {

constexpr std::string_view kComparing[] = {"v_cmp", "s_cmp", "s_bitcmp"};

/// Parts of the names of instructions that change nothing when they are applied to their own result.
constexpr std::string_view kIdempotent[] = {"_mov_", "_accvgpr_", "_readfirstlane", "_and_",    "_or_",     "_or3_",
                                            "_min",  "_max",      "_med3",          "_cndmask", "_cselect", "_bfi_",
                                            "_cvt_", "_perm_",    "_pack_",         "_andn2_"};

/// The registers that hold the value, those in which arithmetic has changed it, and those that mix several lanes'.
struct Holders {
  RegisterSet any, changed, mixed;

  /// Returns whether that added anything.
  bool add(const Holders& other) {
    const Holders before = *this;
    any |= other.any;
    changed |= other.changed;
    mixed |= other.mixed;
    return any != before.any || changed != before.changed || mixed != before.mixed;
  }
};

void note_memory_use(InstructionIndex index, const InstructionFacts& facts, const Holders& holders, LoadUse& use) {
  use.is_data |= (facts.use.address & holders.any).any();
  if ((facts.use.data & holders.any).none()) return;
  const MemoryShape& memory = facts.timing.memory;
  // Unoptimised code keeps its variables in scratch, which it also reaches by flat addresses.
  const bool may_be_variable = memory.scratch || memory.flat;
  use.is_tested |= may_be_variable;
  use.is_data |= !may_be_variable && !is_minimum_or_maximum(facts);
  if ((facts.use.data & holders.changed & ~holders.mixed).any()) use.updates.insert(index);
}

/// Returns who holds the value after the instruction.
Holders pass_through(InstructionIndex index, const InstructionFacts& facts, Holders holders, LoadUse& use) {
  const std::string& name = facts.instruction->mnemonic;
  const bool shuffles = facts.timing.unit == Unit::Lds && facts.lds_role == LdsRole::None;
  RegisterSet sources = facts.use.reads & holders.any;
  const Flow flow = flow_of(*facts.instruction);
  use.is_tested |= is_call(flow) || flow == Flow::ComputedJump;
  if (facts.is_memory() && !shuffles) {
    note_memory_use(index, facts, holders, use);
    sources.reset();
  } else if (sources.any() && (in_family(name, kComparing) || flow != Flow::Next || facts.use.writes[kExec])) {
    use.is_tested = true;
    sources.reset();
  }
  const auto assign = [&](RegisterSet& set, bool holds) {
    set = holds ? set | facts.use.writes : set & ~facts.use.writes;
  };
  const bool keeps = std::ranges::any_of(kIdempotent, [&](std::string_view part) { return contains(name, part); });
  const bool mixes = !facts.lane_wise && !name.starts_with("v_readfirstlane");
  assign(holders.changed, (sources & holders.changed).any() || (sources.any() && !keeps));
  assign(holders.mixed, (sources & holders.mixed).any() || (sources.any() && mixes));
  assign(holders.any, sources.any());
  return holders;
}

}  // namespace

bool is_compare_and_swap(const InstructionFacts& facts) {
  return contains(facts.instruction->mnemonic, "cmpswap") || contains(facts.instruction->mnemonic, "cmpst");
}

bool is_minimum_or_maximum(const InstructionFacts& facts) {
  return contains(facts.instruction->mnemonic, "min") || contains(facts.instruction->mnemonic, "max");
}

const LoadUse& LoadUses::of(InstructionIndex load) {
  const auto [place, is_new] = known_.try_emplace(load);
  LoadUse& use = place->second;
  if (!is_new) return use;
  if (!graph_) graph_.emplace(program_);

  std::map<InstructionIndex, Holders> before;
  std::set<InstructionIndex> open;
  const auto go_on = [&](InstructionIndex from, const Holders& holders) {
    if (holders.any.none()) return;
    for (const InstructionIndex next : graph_->successors(from)) {
      if (before[next].add(holders)) open.insert(next);
    }
  };
  go_on(load, {.any = facts_[load].use.writes});
  while (!open.empty()) {
    const InstructionIndex index = open.extract(open.begin()).value();
    go_on(index, pass_through(index, facts_[index], before[index], use));
  }
  return use;
}

bool LoadUses::leads_straight(InstructionIndex from, InstructionIndex to) const {
  for (InstructionIndex index = from; index < to; ++index) {
    const Instruction& instruction = program_.instructions[index];
    const Flow flow = flow_of(instruction);
    if (instruction.branch_target <= index || is_call(flow) || flow == Flow::ComputedJump) return false;
  }
  return from < to;
}

}  // namespace cdnasim::check
