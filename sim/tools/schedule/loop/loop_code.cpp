#include "sim/tools/schedule/loop/loop_code.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "sim/analysis/hazards/hazard_rules.h"

namespace cdnasim::reorder {
namespace {

/// No hazard lasts for more wait states.
constexpr int kLongestHazard = 24;
constexpr int kStatesOfOneNop = 16;
constexpr std::array<int, 2> kNoCount{kMaxLgkmcnt, kMaxVmcnt};

bool falls_through(const check::InstructionFacts& facts) {
  const TimingKind kind = facts.timing.kind;
  return kind != TimingKind::End &&
         (kind != TimingKind::Branch || facts.instruction->mnemonic.starts_with("s_cbranch"));
}

}  // namespace

/// Follows every path from an instruction, through the slots and out of the loop, for as long as a hazard could last.
class LoopWriter::HazardWalk {
 public:
  using Pairs = std::map<std::pair<InstructionIndex, InstructionIndex>, int>;

  /// With `found`, shortfalls are noted there and not mended.
  HazardWalk(const LoopWriter& writer, std::vector<Slot>& slots, Pairs* found)
      : writer_(writer), body_(writer.body_), slots_(slots), found_(found) {
    for (int slot = static_cast<int>(slots.size()); slot-- > 0;) {
      for (int stretch = slot > 0 ? slots[slot - 1].stretch + 1 : 0; stretch <= slots[slot].stretch; ++stretch)
        starts_[body_.stretches()[stretch].first] = slot;
    }
  }

  void run() {
    for (const InstructionIndex entry : writer_.entries_) start({entry, -1});
    for (int slot = 0; slot < std::ssize(slots_); ++slot) {
      if (slots_[slot].instruction != kNoInstruction) start({slots_[slot].instruction, slot});
    }
  }

 private:
  struct Point {
    InstructionIndex instruction = kNoInstruction;
    int slot = -1;       ///< -1 outside the loop.
    int last_slot = -1;  ///< The last on the way here.
    int states = 0;
  };

  void start(Point point) {
    first_ = point.instruction;
    const check::InstructionFacts& first = body_.facts(first_);
    reach_ = check::hazard_reach(first, body_.program().target);
    seen_.clear();
    leave(point, first.use.writes);
  }

  void leave(Point from, const RegisterSet& live) {
    if (from.states >= reach_) return;
    const auto go = [&](InstructionIndex index, int slot) {
      if (body_.holds(index)) slot = starts_.at(index);
      if (slot >= 0 || index < body_.program().instructions.size())
        visit({slot >= 0 ? slots_[slot].instruction : index, slot, from.slot >= 0 ? from.slot : from.last_slot,
               from.states},
              live);
    };
    if (from.instruction != kNoInstruction) {
      const InstructionIndex target = body_.program().instructions[from.instruction].branch_target;
      if (target != kNoInstruction && seen_.emplace(from.instruction, from.states).second) go(target, -1);
      if (!falls_through(body_.facts(from.instruction))) return;
    }
    if (from.slot < 0) return go(from.instruction + 1, -1);
    from.slot + 1 < std::ssize(slots_) ? go(kNoInstruction, from.slot + 1) : go(body_.end(), -1);
  }

  void visit(Point point, RegisterSet live) {
    if (point.slot >= 0) point.states += slots_[point.slot].idle;
    if (point.instruction != kNoInstruction) {
      const check::InstructionFacts& second = body_.facts(point.instruction);
      const int required =
          check::match_hazard(body_.facts(first_), live, second, point.states, body_.program().target).states.required;
      if (point.states < required) point.states += mend(point, required);
      if (second.timing.kind == TimingKind::Nop) point.states += second.timing.immediate;
      if (!second.is_memory()) live &= ~second.use.writes;
    }
    ++point.states;
    leave(point, live);
  }

  /// Returns the wait states that it added.
  int mend(const Point& point, int required) {
    const std::pair pair(first_, point.instruction);
    if (found_ != nullptr) {
      int& closest = found_->try_emplace(pair, point.states).first->second;
      closest = std::min(closest, point.states);
      return 0;
    }
    if (const auto known = writer_.tolerated_.find(pair); known != writer_.tolerated_.end()) required = known->second;
    const int slot = point.slot >= 0 ? point.slot : point.last_slot;
    if (slot < 0 || point.states >= required) return 0;
    slots_[slot].idle += required - point.states;
    return required - point.states;
  }

  const LoopWriter& writer_;
  const LoopBody& body_;
  std::vector<Slot>& slots_;
  Pairs* found_;
  std::map<InstructionIndex, int> starts_;  ///< The slot of each stretch's label.
  InstructionIndex first_ = 0;
  int reach_ = 0;
  std::set<std::pair<InstructionIndex, int>> seen_;
};

LoopWriter::LoopWriter(const LoopBody& body) : body_(body) {
  const std::vector<Instruction>& instructions = body.program().instructions;
  std::vector<int> distance(instructions.size() + 1, kLongestHazard);
  std::fill(distance.begin() + body.first(), distance.begin() + body.end(), 0);
  for (int round = 0; round < kLongestHazard; ++round) {
    for (auto index = static_cast<InstructionIndex>(instructions.size()); index-- > 0;) {
      const InstructionIndex target = instructions[index].branch_target;
      if (target != kNoInstruction) distance[index] = std::min(distance[index], distance[target] + 1);
      if (falls_through(body.facts(index))) distance[index] = std::min(distance[index], distance[index + 1] + 1);
    }
  }
  for (InstructionIndex index = 0; index < instructions.size(); ++index) {
    if (distance[index] > 0 && distance[index] < kLongestHazard) entries_.push_back(index);
  }
  std::vector<Slot> own = own_slots();
  HazardWalk(*this, own, &tolerated_).run();
}

std::vector<Slot> LoopWriter::own_slots() const {
  std::vector<Slot> slots;
  for (int number = 0; const Stretch& stretch : body_.stretches()) {
    for (InstructionIndex index = stretch.first; index < stretch.end; ++index)
      slots.push_back({.instruction = index, .stretch = number});
    ++number;
  }
  return slots;
}

void LoopWriter::add_stretch(const Arrangement& arrangement, int number, std::vector<Slot>& slots) const {
  const Stretch& stretch = body_.stretches()[number];
  Complete done;
  std::array<std::vector<int>, 2> issued_at;
  const auto wait_for = [&](const Complete& needs, int position) {
    Slot wait{.stretch = number};
    for (const int counter : {kLdsCounter, kMemoryCounter}) {
      if (needs.drained[counter] && !done.drained[counter]) wait.counts[counter] = 0;
      if (wait.counts[counter] == 0 || needs.counts[counter] <= done.counts[counter]) continue;
      const std::vector<int>& issued = issued_at[counter];
      const int old_enough = position - arrangement.ages[counter];
      const auto old = static_cast<int>(std::ranges::upper_bound(issued, old_enough) - issued.begin());
      const int covered =
          old_enough >= stretch.first_node ? std::max(old, needs.counts[counter]) : needs.counts[counter];
      wait.counts[counter] = std::min(static_cast<int>(issued.size()) - covered, kNoCount[counter] - 1);
    }
    if (wait.counts == kNoCount) return;
    for (const int counter : {kLdsCounter, kMemoryCounter}) {
      if (wait.counts[counter] < kNoCount[counter])
        done.counts[counter] = static_cast<int>(issued_at[counter].size()) - wait.counts[counter];
      done.drained[counter] |= wait.counts[counter] == 0;
    }
    slots.push_back(wait);
  };

  // With XNACK, a fault replays a run of memory instructions, so none may overwrite what one of them reads.
  RegisterSet clause;
  for (int position = stretch.first_node; position < stretch.end_node; ++position) {
    const Node& node = body_.nodes()[arrangement.order[position]];
    const RegisterUse& use = body_.facts(node.instruction).use;
    const std::size_t before = slots.size();
    wait_for(node.needs, position);
    if (node.counter != kMemoryCounter || slots.size() > before) clause.reset();
    const bool splits =
        clause.any() && ((clause | use.reads) & use.writes).any() && slots.back().instruction + 1 != node.instruction;
    if (splits) clause.reset();
    if (node.counter == kMemoryCounter && body_.program().descriptor.xnack) clause |= use.reads;
    slots.push_back({.instruction = node.instruction, .idle = splits ? 1 : 0, .stretch = number});
    if (node.counter >= 0) issued_at[node.counter].push_back(position);
  }
  wait_for(stretch.at_end, stretch.end_node);
}

std::vector<Slot> LoopWriter::slots_of(const Arrangement& arrangement) const {
  std::vector<Slot> slots;
  for (int stretch = 0; stretch < std::ssize(body_.stretches()); ++stretch) add_stretch(arrangement, stretch, slots);
  HazardWalk(*this, slots, nullptr).run();
  return slots;
}

std::vector<std::string> slot_text(const Program& program, const Slot& slot) {
  std::vector<std::string> lines;
  for (int left = slot.idle; left > 0; left -= kStatesOfOneNop)
    lines.push_back(fmt::format("s_nop {}", std::min(left, kStatesOfOneNop) - 1));
  std::string text = slot.instruction != kNoInstruction ? program.instructions[slot.instruction].text : "s_waitcnt";
  if (slot.counts[kMemoryCounter] < kMaxVmcnt) text += fmt::format(" vmcnt({})", slot.counts[kMemoryCounter]);
  if (slot.counts[kLdsCounter] < kMaxLgkmcnt) text += fmt::format(" lgkmcnt({})", slot.counts[kLdsCounter]);
  lines.push_back(std::move(text));
  return lines;
}

}  // namespace cdnasim::reorder
