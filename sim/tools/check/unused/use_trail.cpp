#include "sim/tools/check/unused/use_trail.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "sim/exec/alu/mode.h"
#include "sim/exec/registers/lanes.h"

namespace cdnasim::check {
namespace {

/// A longer trail is cut here, and what the registers then hold counts as used.
constexpr std::size_t kLongestTrail = 1 << 18;
constexpr std::size_t kMostUnusedReads = 2'000'000;
constexpr LaneMask kScalarBits = 0xFFFF'FFFF;

/// The lane for the lowest bit of a scalar register that is half of a lane mask.
constexpr int first_lane_of(int bit) { return bit % 2 * 32; }

}  // namespace

void UnusedReadTable::add(std::uint64_t workgroup, UnusedReads reads) {
  if (!distinct_.contains(reads)) {
    for (const auto& of_wave : reads) held_ += of_wave.size();
    if (held_ > kMostUnusedReads) reads.assign(reads.size(), {});
  }
  by_workgroup_[workgroup] = &*distinct_.insert(std::move(reads)).first;
}

const UnusedReads* UnusedReadTable::of(std::uint64_t workgroup) const {
  if (by_workgroup_.empty()) return nullptr;
  const auto known = by_workgroup_.find(workgroup);
  return (known != by_workgroup_.end() ? known : by_workgroup_.begin())->second;
}

void UseTrail::add(InstructionIndex index, const WaveState& state, bool computed) {
  if (steps_.size() == kLongestTrail) walk_back(false);
  const InstructionFacts& facts = loads_->facts[index];
  const Unit unit = facts.timing.unit;
  Step step{index, (state.mode & (alu::kGprIndexing | kVectorSkipBit)) != 0, kAllLanes, kAllLanes};
  if (unit == Unit::Vmem || facts.lds_role != LdsRole::None) {
    step.may_run = step.must_run = state.exec();
  } else if (unit != Unit::Mfma && facts.use.reads[kExec] && unit != Unit::Salu) {
    step.may_run = knows_exec_ ? state.exec() : kAllLanes;
    step.must_run = knows_exec_ ? state.exec() : 0;
  }
  if (facts.use.writes[kExec] || facts.use.writes[kExec + 1])
    knows_exec_ = computed && (knows_exec_ || (facts.use.writes[kExec] && facts.use.writes[kExec + 1]));
  turns_ += loads_->followed[index] ? 1 : 0;
  steps_.push_back(step);
}

const LoadLanes* UseTrail::access(LaneMask in_range) {
  Step& step = steps_.back();
  if (loads_->rules[step.instruction].drops_strays) step.sends = in_range;
  return loads_->followed[step.instruction] ? expected_of(turns_ - 1, step.instruction) : nullptr;
}

std::vector<UnusedRead> UseTrail::finish(bool ended) {
  walk_back(ended);
  std::ranges::sort(unused_);
  return std::move(unused_);
}

const LoadLanes* UseTrail::expected_of(std::uint32_t turn, InstructionIndex instruction) const {
  if (expected_ == nullptr) return nullptr;
  const auto read = std::ranges::lower_bound(*expected_, turn, {}, &UnusedRead::turn);
  return read != expected_->end() && read->turn == turn && read->instruction == instruction ? &read->lanes : nullptr;
}

void UseTrail::walk_back(bool ended) {
  Needs needs;
  needs.fill(ended ? 0 : kAllLanes);
  std::uint32_t turn = turns_;
  for (std::size_t position = steps_.size(); position-- > 0;) {
    const Step& step = steps_[position];
    if (step.opaque) needs.fill(kAllLanes);
    if (loads_->followed[step.instruction]) {
      const LoadLanes lanes = unused_lanes(step, needs);
      if (const LoadLanes* expected = expected_of(--turn, step.instruction)) {
        for (std::size_t dword = 0; dword < lanes.size(); ++dword)
          misled_ |= ((*expected)[dword] & step.may_run & ~lanes[dword]) != 0;
      }
      if (lanes != LoadLanes{}) unused_.push_back({turn, step.instruction, lanes});
    }
    if (!step.opaque) step_back(step, needs);
    position = before_unused_detour(position, needs);
  }
  steps_.clear();
}

/// The step at which the unused detours that end at `position` start, or else `position`.
std::size_t UseTrail::before_unused_detour(std::size_t position, const Needs& needs) const {
  const auto [first, last] = loads_->detours.equal_range(steps_[position].instruction);
  for (const auto& [end, detour] : std::ranges::subrange(first, last)) {
    bool used = false;
    for_each_register(detour.writes, [&](int bit) { used |= needs[bit] != 0; });
    if (used) continue;
    // The wave may have jumped into it from elsewhere.
    for (std::size_t at = position; at > 0; --at) {
      const Step& step = steps_[at - 1];
      if (step.opaque || step.instruction >= steps_[at].instruction || step.instruction < detour.start) break;
      if (step.instruction == detour.start) return before_unused_detour(at - 1, needs);
    }
  }
  return position;
}

LoadLanes UseTrail::unused_lanes(const Step& step, const Needs& needs) const {
  const InstructionFacts& facts = loads_->facts[step.instruction];
  LoadLanes unused{};
  if (facts.timing.unit == Unit::Smem) {
    for (int dword = 0; const int bit : facts.writes) unused[0] |= LaneMask{needs[bit] == 0} << dword++;
  } else if (loads_->rules[step.instruction].whole_results) {
    if (std::ranges::all_of(facts.writes, [&](int bit) { return needs[bit] == 0; })) unused.fill(step.may_run);
  } else {
    for (int dword = 0; const int bit : facts.writes) unused.at(dword++) = step.may_run & ~needs[bit];
  }
  return unused;
}

void UseTrail::step_back(const Step& step, Needs& needs) const {
  const InstructionFacts& facts = loads_->facts[step.instruction];
  const UseRule& rule = loads_->rules[step.instruction];
  LaneMask needed = rule.acts ? kAllLanes : 0;
  for (const int bit : facts.writes) {
    if (is_vector_bit(bit)) {
      needed |= needs[bit];
      if (!facts.keeps_part) needs[bit] &= ~step.must_run;
    } else if (const LaneMask bits = std::exchange(needs[bit], 0) & kScalarBits; bits != 0) {
      needed |= rule.by_lane && bit < kFirstVectorBit ? bits << first_lane_of(bit) : kAllLanes;
    }
  }
  if (rule.by_lane) needed &= step.may_run;
  if (needed == 0 && !rule.acts) return;
  if (!rule.by_lane) needed = kAllLanes;
  for (const int bit : facts.reads) {
    if (is_vector_bit(bit)) {
      needs[bit] |= facts.use.address[bit] ? needed : needed & step.sends;
    } else {
      needs[bit] |= rule.lane_masks[bit] ? needed >> first_lane_of(bit) & kScalarBits : kScalarBits;
    }
  }
}

}  // namespace cdnasim::check
