#include "sim/tools/check/workgroup_check.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/support/text.h"

namespace cdnasim::check {
namespace {

/// A snippet does not say how much LDS it uses.
std::uint32_t allocated_lds(const Pass& pass) {
  const bool sized = pass.subject.job.program->descriptor.present || pass.resources.lds_bytes > 0;
  return sized ? pass.resources.lds_bytes : pass.subject.job.machine->lds.size;
}

bool is_scoped(const InstructionFacts& facts) { return is_coherent(facts) || facts.timing.memory.policy.sc0; }

}  // namespace

WorkgroupCheck::WorkgroupCheck(Pass& pass, std::uint64_t workgroup)
    : pass_(pass),
      workgroup_(workgroup),
      histories_(pass.resources.waves),
      ordering_(workgroup, histories_, pass.joiner),
      barriers_(histories_, pass.outcome.defects),
      lds_(pass, histories_, ordering_, barriers_, allocated_lds(pass)),
      global_(pass, ordering_, barriers_) {
  waves_.reserve(histories_.size());
  for (int index = 0; WaveHistory& history : histories_) {
    waves_.push_back({.registers = {history, pass.outcome.races, workgroup, index++},
                      .spin = pass.may_poll ? std::make_unique<SpinWatch>() : nullptr,
                      .reads = pass.has_atomics ? std::make_unique<RecentReads>() : nullptr});
  }
  if (const FollowedLoads* loads = pass.plan.followed) {
    const UnusedReads* expected = loads->expected.of(workgroup);
    for (std::size_t index = 0; index < waves_.size(); ++index)
      waves_[index].trail.emplace(*loads, expected != nullptr ? &(*expected)[index] : nullptr);
  }
  if (pass.subject.flow)
    undefined_.emplace(*pass.subject.flow, pass.resources.waves, allocated_lds(pass), pass.outcome.defects.unwritten);
}

LaneMask WorkgroupCheck::before(const Witness& by, const WaveStream& stream) {
  const WaveState& state = pass_.executor.state(stream);
  const Unit unit = pass_.subject.facts[by.instruction].timing.unit;
  const bool skipped =
      (state.mode & kVectorSkipBit) != 0 && (unit <= Unit::Mfma || unit == Unit::Lds || unit == Unit::Vmem);
  if (undefined_ && !skipped) {
    Computed computed = pass_.steers[by.instruction] ? Computed::Scalars : Computed::Nothing;
    if (pass_.plan.values) computed = Computed::Everything;
    if (const auto use = undefined_->before(by.wave, by.instruction, state, computed))
      pass_.outcome.defects.add(*use, by);
  }
  if (auto& trail = waves_[by.wave].trail) trail->add(by.instruction, state, pass_.steers[by.instruction]);
  return skipped ? 0 : state.exec();
}

WorkgroupCheck::Activity WorkgroupCheck::after(const Witness& by, const WaveStream& stream, LaneMask lanes,
                                               const Effects& effects, bool ended) {
  const InstructionFacts& facts = pass_.subject.facts[by.instruction];
  WaveHistory& history = histories_[by.wave];
  history.advance(by.instruction);
  Exits& exits = pass_.outcome.exits[by.instruction];
  (effects.branch_taken ? exits.jumped : exits.fell_through) = true;

  Activity activity = Activity::None;
  if (facts.is_memory()) {
    // A flat instruction is counted where it went, since it completes in order with the others there.
    const bool scalar = facts.timing.unit == Unit::Smem;
    const bool in_lds = facts.timing.unit == Unit::Lds || effects.flat_reached_lds;
    const std::uint32_t number =
        history.issue(in_lds ? Queue::Lds : (scalar ? Queue::Scalar : Queue::Vmem), scalar ? kAllLanes : lanes);
    waves_[by.wave].registers.execute(pass_.subject.facts, lanes, number);
    if (!in_lds) {
      keep_fence_waits(by.wave, facts, number);
      control_caches(by.wave, facts, number);
    }
    activity = access(by, stream, lanes, effects, number);
  } else {
    waves_[by.wave].registers.execute(pass_.subject.facts, lanes, 0);
  }

  if (facts.timing.kind == TimingKind::WaitCount) {
    history.wait(facts.timing);
    ordering_.waited(by.wave);
  } else if (facts.timing.kind == TimingKind::Barrier) {
    keep_fence_waits(by.wave, facts, 0);
    history.arrive_at_barrier();
    barriers_.arrive(by);
  }
  if (!ended) return activity;
  waves_[by.wave].ended = true;
  history.end();
  barriers_.end(by);
  return Activity::Progress;
}

WorkgroupCheck::Activity WorkgroupCheck::access(const Witness& by, const WaveStream& stream, LaneMask lanes,
                                                const Effects& effects, std::uint32_t number) {
  const InstructionFacts& facts = pass_.subject.facts[by.instruction];
  const bool fills = facts.lds_role == LdsRole::Fill;
  auto& trail = waves_[by.wave].trail;
  const IssuedAccess issued{
      .by = by,
      .number = number,
      .facts = facts,
      .state = pass_.executor.state(stream),
      .steers = pass_.steers[by.instruction],
      .data_known = fills ? !effects.addresses_unknown : undefined_ || pass_.executor.knows(stream, facts.use.data),
      .unused = trail ? trail->access(pass_.reached.global.lanes | pass_.reached.scratch.lanes) : nullptr};
  Activity activity = Activity::None;
  const bool aimed = effects.lds.limit != kNoLdsAccess;
  if (facts.lds_role != LdsRole::None && (aimed || !facts.timing.memory.flat)) {
    ++pass_.outcome.coverage.lds_accesses;
    pass_.outcome.coverage.unknown_lds_addresses |= effects.addresses_unknown && !aimed;
    if (aimed && effects.lds.active != 0) {
      lds_.access(issued, effects.lds);
      if (!fills) activity = watch(issued, effects.lds.addresses[0], effects.lds.active, true);
    }
  }
  // A snippet's addresses in global memory lead nowhere.
  if (!undefined_) return activity;

  const ReachedLanes& global = pass_.reached.global;
  PastEnd past_end{};
  if (global.lanes != 0) {
    past_end = global_.access(issued);
    activity = watch(issued, global.addresses, global.lanes, false);
  }
  if (const auto use = undefined_->after(by.wave, by.instruction, lanes, effects.lds, pass_.reached, past_end))
    pass_.outcome.defects.add(*use, by);
  return activity;
}

template <class Addresses>
WorkgroupCheck::Activity WorkgroupCheck::watch(const IssuedAccess& issued, const Addresses& addresses, LaneMask lanes,
                                               bool in_lds) {
  const InstructionIndex index = issued.by.instruction;
  const InstructionFacts& facts = issued.facts;
  Subject& subject = pass_.subject;
  Wave& wave = waves_[issued.by.wave];
  const bool atomic = facts.lds_role == LdsRole::Atomic || facts.timing.memory.op == MemoryOp::Atomic;
  const std::uint64_t first = addresses[std::countr_zero(lanes)];
  if (facts.timing.unit != Unit::Smem) barriers_.access(issued.by);
  if (atomic) {
    const InstructionIndex seed = wave.reads->reader_of(first);
    const auto only_tests = [&] { return pass_.steers[seed] && !subject.loads.of(seed).is_data; };
    if (seed != kNoInstruction && (is_compare_and_swap(facts) || (is_minimum_or_maximum(facts) && only_tests())))
      subject.seeds[seed] = true;
  } else if (wave.reads && !facts.writes.empty()) {
    wave.reads->add(index, addresses, lanes);
  }
  if (!wave.spin) return Activity::Progress;

  const std::uint64_t where = hash_bits(hash_bits(first, 64) + addresses[std::bit_width(lanes) - 1], 64);
  if (!wave.spin->note(index, where ^ lanes * 3, issued.steers)) return Activity::Progress;
  if (!issued.steers) return Activity::None;
  if (wave.spin->polls() && subject.loads.of(index).is_tested) subject.polls[index] = true;
  if (subject.polls[index] && in_lds) for_each_lane(lanes, [&](int lane) { subject.flags.insert(addresses[lane]); });
  if (!wave.spin->yields(subject.polls[index] || (!in_lds && is_coherent(facts)))) return Activity::Repeats;
  return in_lds ? Activity::PollsLds : Activity::PollsMemory;
}

void WorkgroupCheck::control_caches(int wave, const InstructionFacts& facts, std::uint32_t number) {
  const MemoryShape& memory = facts.timing.memory;
  if (memory.fence == Fence::WriteBack) ordering_.write_back(wave, number);
  if (memory.fence == Fence::Invalidate) ordering_.invalidate_l1(wave);
  if (memory.bytes == 0 && facts.instruction->mnemonic.starts_with("s_dcache_inv"))
    ordering_.invalidate_scalar_cache(wave);
}

/// The host or another GPU may rely on a fence too, so a wait that may be part of one always counts as needed.
void WorkgroupCheck::keep_fence_waits(int wave, const InstructionFacts& facts, std::uint32_t number) {
  WaveHistory& history = histories_[wave];
  auto& unreleased = waves_[wave].unreleased;
  const bool fences = facts.timing.kind == TimingKind::CacheControl || (number != 0 && is_scoped(facts));
  if (fences || facts.timing.kind == TimingKind::Barrier) {
    const auto open = std::ranges::find_if(unreleased, [&](std::uint32_t earlier) {
      Operation& operation = history.operation(earlier);
      return !operation.complete_at(history.now()) || !WaveHistory::require(operation, history.now());
    });
    unreleased.erase(unreleased.begin(), open);
  }
  if (number != 0 && (fences || facts.timing.memory.op != MemoryOp::Load)) unreleased.push_back(number);
}

void WorkgroupCheck::explain_fault(const Witness& by) {
  if (!undefined_) return;
  global_.explain_fault(by);
  const ReachedLanes& scratch = pass_.reached.scratch;
  const std::uint32_t size = pass_.subject.flow->scratch_bytes;
  for_each_lane(scratch.lanes, [&](int lane) {
    if (scratch.addresses[lane] + scratch.bytes[lane] <= size) return;
    pass_.outcome.defects.strays.try_emplace(
        by.instruction, Stray{by, Stray::Space::Scratch, lane, pass_.subject.facts[by.instruction].writes.empty(), true,
                              fmt::format("byte {} of its scratch memory, which has {} bytes",
                                          static_cast<std::int32_t>(scratch.addresses[lane]), size)});
  });
}

void WorkgroupCheck::synchronize_grid(int wave, bool passed) {
  const std::uint32_t number = histories_[wave].operations();
  pass_.outcome.handed_over = true;
  if (passed) ordering_.acquire_from_grid(wave, number, {.known = pass_.at_wave_sync});
  if (!std::exchange(waves_[wave].at_wave_sync, !passed))
    pass_.joiner.join(pass_.at_wave_sync,
                      ordering_.accessor(wave, number, Role::Atomic, true).handover(pass_.joiner).known);
}

void WorkgroupCheck::pass_barrier() {
  ordering_.pass_barrier();
  barriers_.pass();
  for (Wave& wave : waves_) {
    if (wave.spin) wave.spin->pass_barrier();
    if (wave.reads) wave.reads->clear();
  }
}

void WorkgroupCheck::note_unused_reads() {
  Outcome& outcome = pass_.outcome;
  UnusedReads reads;
  for (Wave& wave : waves_) {
    if (!wave.trail) return;
    reads.push_back(wave.trail->finish(wave.ended));
    outcome.misled |= wave.trail->was_misled();
  }
  const UnusedReads* expected = pass_.plan.followed->expected.of(workgroup_);
  outcome.as_expected &= expected != nullptr && *expected == reads;
  outcome.unused.add(workgroup_, std::move(reads));
}

void WorkgroupCheck::finish() {
  note_unused_reads();
  lds_.report();
  barriers_.finish();
  for (const WaveHistory& history : histories_) history.add_duties(pass_.outcome.duties);
}

std::size_t WorkgroupCheck::bytes_held() const {
  std::size_t bytes = lds_.bytes_held();
  for (const WaveHistory& history : histories_) bytes += history.bytes_held();
  return bytes;
}

}  // namespace cdnasim::check
