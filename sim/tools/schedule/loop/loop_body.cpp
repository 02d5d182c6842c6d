#include "sim/tools/schedule/loop/loop_body.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::reorder {
namespace {

using check::InstructionFacts;

constexpr InstructionIndex kLongestLoop = 8192;
constexpr InstructionIndex kLongestJumpSequence = 6;

/// Their effect depends on their address, or on code that is not in the loop.
constexpr std::string_view kUnmovable[] = {"s_getpc", "s_setpc", "s_swappc", "s_call"};

/// They use registers or state that their operands do not name.
constexpr std::string_view kOpaque[] = {"s_movrel", "s_set_gpr_idx", "s_setreg", "s_getreg", "ds_gws", "s_icache"};

bool starts_with_any(const InstructionFacts& facts, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return facts.instruction->mnemonic.starts_with(prefix); });
}

/// Scalar and flat accesses are among them, because a count cannot tell when they have completed.
bool stays_in_place(const InstructionFacts& facts) {
  const TimingKind kind = facts.timing.kind;
  return kind == TimingKind::Branch || kind == TimingKind::End || kind == TimingKind::Smem ||
         kind == TimingKind::Sleep || kind == TimingKind::Message || kind == TimingKind::CacheControl ||
         facts.timing.memory.flat || facts.use.writes[kModeBit] || starts_with_any(facts, kOpaque);
}

int counter_of(const InstructionFacts& facts) {
  return facts.timing.unit == Unit::Lds ? kLdsCounter : facts.timing.unit == Unit::Vmem ? kMemoryCounter : -1;
}

bool writes_memory(const InstructionFacts& facts) {
  return facts.timing.unit == Unit::Vmem && facts.timing.memory.op != MemoryOp::Load;
}

/// A counter's largest value waits for nothing, but still tells that any operations beyond it have completed.
int completed(int issued, int count, int largest) {
  return count < largest || issued > largest ? issued - count : Complete::kNothing;
}

/// Code that crossed such a line would be wrong when the file is assembled with other definitions.
bool is_conditional(std::string_view line) {
  const std::string text = lower_case(trim(line));
  return text.starts_with(".if") || text.starts_with(".else") || text.starts_with(".endif");
}

/// The last writer of each register, and its readers since.
class RegisterHistory {
 public:
  void add(int node, const RegisterUse& use, std::set<int>& before) {
    for_each_register(use.reads | use.writes, [&](int bit) {
      before.insert(writers_[bit]);
      if (!use.writes[bit]) return readers_[bit].push_back(node);
      before.insert(readers_[bit].begin(), readers_[bit].end());
      readers_[bit].clear();
      writers_[bit] = node;
    });
  }

 private:
  std::vector<int> writers_ = std::vector(RegisterSet().size(), -1);
  std::vector<std::vector<int>> readers_{RegisterSet().size()};
};

}  // namespace

void Complete::include(const Complete& other) {
  for (const int counter : {kLdsCounter, kMemoryCounter}) {
    counts[counter] = std::max(counts[counter], other.counts[counter]);
    drained[counter] |= other.drained[counter];
  }
}

InstructionIndex jump_target(const Program& program, InstructionIndex index) {
  const Instruction& start = program.instructions[index];
  if (start.mnemonic != "s_getpc_b64") return start.branch_target;
  const std::size_t end = std::min<std::size_t>(index + kLongestJumpSequence, program.instructions.size());
  for (std::size_t next = index + 1; next < end; ++next) {
    if (!program.instructions[next].mnemonic.starts_with("s_add_")) continue;
    std::int64_t distance = 0;
    for (const Operand& operand : program.instructions[next].operands) {
      if (operand.kind == Operand::Kind::Integer) distance += static_cast<std::int32_t>(operand.integer);
    }
    if (distance != 0) return program.index_at(start.address + start.size + distance);
  }
  return kNoInstruction;
}

LoopBody::LoopBody(const Program& program, const Loop& loop) : program_(program), facts_(check::facts_of(program)) {
  if (loop.last - loop.first >= kLongestLoop)
    throw InputError(program.file, 0,
                     fmt::format("a loop of more than {} instructions cannot be reordered", kLongestLoop));
  for (InstructionIndex index = 0; index < facts_.size(); ++index) {
    const InstructionFacts& one = facts_[index];
    const bool inside = index >= loop.first && index <= loop.last;
    if (counter_of(one) >= 0) loaded_[counter_of(one)] |= one.use.writes;
    if (one.timing.unit == Unit::Smem || one.timing.memory.flat) loaded_out_of_order_[kLdsCounter] |= one.use.writes;
    if (one.timing.memory.flat) loaded_out_of_order_[kMemoryCounter] |= one.use.writes;
    fills_lds_ |= one.timing.memory.to_lds;
    stores_ |= inside && writes_memory(one);
    if (inside && starts_with_any(one, kUnmovable)) {
      throw InputError(
          program.file, 0,
          fmt::format("the loop cannot be reordered, because it holds {}", check::mention(program, index)));
    }
  }
  find_stretches(loop);
  for (Stretch& stretch : stretches_) {
    add_nodes(stretch);
    add_dependences(stretch);
  }
}

void LoopBody::find_stretches(const Loop& loop) {
  std::set<InstructionIndex> labels;
  for (InstructionIndex index = 0; index < facts_.size(); ++index) labels.insert(jump_target(program_, index));
  const std::vector<std::string_view> lines = split(program_.listing, '\n');
  for (InstructionIndex index = loop.first + 1; index <= loop.last; ++index) {
    for (int line = program_.instructions[index - 1].line + 1; line < program_.instructions[index].line; ++line) {
      if (is_conditional(lines.at(line - 1))) labels.insert(index);
    }
  }
  bool indexed = false;
  for (InstructionIndex index = loop.first; index <= loop.last; ++index) {
    const std::string& mnemonic = program_.instructions[index].mnemonic;
    indexed = mnemonic == "s_set_gpr_idx_on" || (indexed && mnemonic != "s_set_gpr_idx_off");
    const bool fixed = indexed || stays_in_place(facts_[index]);
    if (stretches_.empty() || fixed || stretches_.back().fixed || labels.contains(index))
      stretches_.push_back({.first = index, .end = index, .fixed = fixed});
    ++stretches_.back().end;
  }
}

/// What memory holds for an instruction may depend on earlier waits, although none of its registers does.
Complete LoopBody::memory_needs(const InstructionFacts& facts, const Complete& given) const {
  const MemoryShape& memory = facts.timing.memory;
  if (facts.timing.kind == TimingKind::Barrier || writes_memory(facts)) return given;
  Complete needs;
  if (facts.timing.unit == Unit::Vmem && (memory.to_lds || memory.policy.sc0 || memory.policy.sc1)) return given;
  // The LDS serves a wave in order.
  if (facts.is_memory() && (stores_ || (fills_lds_ && facts.timing.unit == Unit::Lds)))
    needs.counts[kMemoryCounter] = given.counts[kMemoryCounter];
  return needs;
}

void LoopBody::add_nodes(Stretch& stretch) {
  stretch.first_node = static_cast<int>(nodes_.size());
  std::vector<std::optional<Complete>> of_register(RegisterSet().size());
  Complete& given = stretch.at_end;
  std::array<int, 2> issued{};
  for (InstructionIndex index = stretch.first; index < stretch.end; ++index) {
    const InstructionFacts& facts = facts_[index];
    const TimingClass& timing = facts.timing;
    if (!stretch.fixed && timing.kind == TimingKind::WaitCount) {
      given.include({{completed(issued[kLdsCounter], timing.lgkmcnt, kMaxLgkmcnt),
                      completed(issued[kMemoryCounter], timing.vmcnt, kMaxVmcnt)},
                     {timing.lgkmcnt == 0, timing.vmcnt == 0 && loaded_out_of_order_[kMemoryCounter].any()}});
    }
    if (!stretch.fixed && (timing.kind == TimingKind::WaitCount || timing.kind == TimingKind::Nop)) continue;
    Node node{index, counter_of(facts), memory_needs(facts, given), {}, static_cast<int>(&stretch - stretches_.data())};
    for_each_register(facts.use.reads | facts.use.writes, [&](int bit) {
      // What was loaded before the stretch had arrived where its register was first used, or else was not needed yet.
      Complete earlier;
      for (const int counter : {kLdsCounter, kMemoryCounter}) {
        earlier.drained[counter] = loaded_out_of_order_[counter][bit] && given.drained[counter];
        if (loaded_[counter][bit]) earlier.counts[counter] = std::min(given.counts[counter], 0);
      }
      const bool settled = of_register[bit].has_value();
      node.needs.include(settled ? *of_register[bit] : earlier);
      if (!settled && (facts.use.reads[bit] || node.counter < 0)) of_register[bit] = earlier;
      if (node.counter < 0 || !facts.use.writes[bit]) return;
      of_register[bit] = of_register[bit].value_or(earlier);
      of_register[bit]->counts[node.counter] = issued[node.counter] + 1;
    });
    // Loads of one kind may overwrite each other unwaited, so no need exceeds what was given.
    for (const int counter : {kLdsCounter, kMemoryCounter})
      node.needs.counts[counter] = std::min(node.needs.counts[counter], given.counts[counter]);
    if (node.counter >= 0) ++issued[node.counter];
    nodes_.push_back(std::move(node));
  }
  stretch.end_node = static_cast<int>(nodes_.size());
}

void LoopBody::add_dependences(const Stretch& stretch) {
  RegisterHistory registers;
  std::array<std::vector<int>, 2> counted;
  int barrier = -1, matrix = -1, priority = -1;
  for (int number = stretch.first_node; number < stretch.end_node; ++number) {
    Node& node = nodes_[number];
    const InstructionFacts& facts = facts_[node.instruction];
    const bool is_barrier = facts.timing.kind == TimingKind::Barrier;
    const bool sets_priority = facts.timing.kind == TimingKind::SetPriority;
    std::set<int> before;
    registers.add(number, facts.use, before);
    for (const int counter : {kLdsCounter, kMemoryCounter}) {
      if (node.needs.counts[counter] > 0) before.insert(counted[counter][node.needs.counts[counter] - 1]);
      if ((is_barrier || node.counter == counter) && !counted[counter].empty()) before.insert(counted[counter].back());
    }
    if (is_barrier || node.counter >= 0) before.insert(barrier);
    // A priority is meant for the MFMAs and barriers around it.
    if (sets_priority) before.insert({matrix, barrier});
    if (sets_priority || is_barrier || facts.timing.unit == Unit::Mfma) before.insert(priority);
    before.erase(-1);
    node.before.assign(before.begin(), before.end());
    if (node.counter >= 0) counted[node.counter].push_back(number);
    if (is_barrier) barrier = number;
    if (sets_priority) priority = number;
    if (facts.timing.unit == Unit::Mfma) matrix = number;
  }
}

Order LoopBody::own_order() const {
  Order order(nodes_.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

void LoopBody::move(Order& order, int from, int to) const {
  const Stretch& stretch = stretches_[nodes_[order[from]].stretch];
  to = std::clamp(to, stretch.first_node, stretch.end_node - 1);
  const int direction = to > from ? 1 : -1;
  std::vector<bool> moves(nodes_.size());
  moves[order[from]] = true;
  Order pushed;
  int free = from;
  for (int at = from; at != to + direction; at += direction) {
    const int node = order[at];
    const std::vector<int>& before = nodes_[node].before;
    if (direction > 0 && std::ranges::any_of(before, [&](int other) { return moves[other]; })) moves[node] = true;
    if (!moves[node]) {
      order[std::exchange(free, free + direction)] = node;
      continue;
    }
    pushed.push_back(node);
    for (const int other : before) moves[other] = moves[other] || direction < 0;
  }
  for (const int node : pushed) order[std::exchange(free, free + direction)] = node;
}

}  // namespace cdnasim::reorder
