#include "sim/tools/check/workgroup_run.h"

#include <algorithm>
#include <bit>

#include "model/machine/machine.h"
#include "sim/exec/slice/slice.h"
#include "sim/isa/started_workgroup.h"

namespace cdnasim::check {
namespace {

constexpr int kTurn = 4096;
constexpr std::size_t kMostBytesOfWorkgroup = 400'000'000;

/// A workgroup that has begun may take the pass this far over its share of memory.
constexpr double kMostMemorySpent = 1.25;

/// A poll that keeps changing its addresses is not recognised, so this many reads of flags give others a turn anyway.
constexpr int kCoherentReadsOfTurn = 4096;

constexpr std::uint64_t kRoundsBetweenFingerprints = 64;
constexpr int kEffortOfComputedMfma = 64;

Placement placement_of(const Machine& machine, std::uint64_t workgroup, int waves) {
  const Machine::Device& device = machine.device;
  const int cu = static_cast<int>(workgroup / device.xcds % device.cus_per_xcd);
  Placement placement{
      .xcd = static_cast<int>(workgroup % device.xcds), .shader_engine = cu % device.shader_engines, .cu = cu};
  for (int wave = 0; wave < waves; ++wave) placement.waves.push_back({wave % kSimdsPerCu, wave / kSimdsPerCu});
  return placement;
}

}  // namespace

WorkgroupRun::WorkgroupRun(Pass& pass, std::uint64_t workgroup)
    : pass_(pass),
      workgroup_(workgroup),
      waves_(pass.resources.waves),
      check_(pass, workgroup),
      shuffles_(pass.plan.shuffle != 0 && std::ranges::count(pass.plan.first, workgroup) > 0) {
  stream_ = pass.executor.start(workgroup, placement_of(*pass.subject.job.machine, workgroup, pass.resources.waves));
  for (int index = 0; Wave& wave : waves_) {
    wave.stream = &stream_->wave(index++);
    wave.next = wave.stream->first();
  }
}

WorkgroupRun::State WorkgroupRun::advance() {
  const int count = std::ssize(waves_);
  coherent_reads_ = 0;
  for (bool progress = false;;) {
    Round round;
    for (int turn = 0; turn < count; ++turn) {
      const int index = pass_.plan.reverses_waves ? count - 1 - turn : turn;
      if (!by_chance()) take_turn(index, round);
    }
    progress |= round.progress;
    if (waits_for_ever(round)) report_deadlock();
    if (std::ranges::none_of(waves_, &Wave::runnable)) {
      if (std::ranges::none_of(waves_, &Wave::at_barrier)) return State::Ended;
      check_.pass_barrier();
      for (Wave& wave : waves_) wave.at_barrier = false;
    } else if (!round.progress && round.held_back != nullptr) {
      round.held_back->released = true;
    } else if (!round.progress && round.polls_memory) {
      return progress ? State::Waiting : State::Stuck;
    }
    pass_.outcome.cut_short |= exceeds_limits();
    if (pass_.outcome.cut_short || coherent_reads_ > kCoherentReadsOfTurn) return State::Waiting;
    if (coherent_reads_ > 0 && by_chance()) return State::Waiting;
  }
}

/// No other workgroup can change LDS. So if the waves only poll that, and their registers come back to what they were,
/// nothing will ever happen. A long loop that reads the same words again has a counter, and is not mistaken for this.
bool WorkgroupRun::waits_for_ever(const Round& round) {
  const bool idle = !round.progress && !round.touches_memory && round.lds_pollers > 0 &&
                    round.lds_pollers == std::ranges::count_if(waves_, &Wave::runnable);
  idle_rounds_ = idle ? idle_rounds_ + 1 : 0;
  if (!idle || idle_rounds_ % kRoundsBetweenFingerprints != 0) return false;
  const std::uint64_t now = fingerprint();
  if (idle_rounds_ > kRoundsBetweenFingerprints && now == idle_fingerprint_) return true;
  // Keeping one from ever longer ago finds a cycle of any length.
  if (std::has_single_bit(idle_rounds_)) idle_fingerprint_ = now;
  return false;
}

std::uint64_t WorkgroupRun::fingerprint() const {
  std::uint64_t hash = 0;
  const auto mix = [&](std::uint32_t word) { hash = hash_bits((hash ^ hash >> 32) + word, 64); };
  for (const Wave& wave : waves_) {
    if (!wave.runnable()) continue;
    const WaveState& state = pass_.executor.state(*wave.stream);
    mix(wave.next);
    std::ranges::for_each(state.scalars, mix);
    for (int slot = 0; slot < state.vector_count; ++slot) std::ranges::for_each(state.written_out(slot), mix);
  }
  return hash;
}

bool WorkgroupRun::by_chance() { return shuffles_ && random_share({pass_.plan.shuffle, workgroup_, ++draws_}) < 0.4; }

bool WorkgroupRun::exceeds_limits() const {
  const bool out_of_memory = pass_.memory_spent() > kMostMemorySpent || check_.bytes_held() > kMostBytesOfWorkgroup;
  return out_of_memory || pass_.outcome.effort > pass_.plan.limit;
}

void WorkgroupRun::take_turn(int index, Round& round) {
  using Activity = WorkgroupCheck::Activity;
  Wave& wave = waves_[index];
  const bool delays = !pass_.plan.delayed.empty();
  for (int turn = 0; wave.runnable(); ++turn) {
    if (turn == kTurn) {
      round.progress = true;
      return;
    }
    if (delays && pass_.plan.delayed.contains(wave.next) && !std::exchange(wave.released, false)) {
      if (round.held_back == nullptr) round.held_back = &wave;
      return;
    }
    const Activity activity = step(index);
    round.progress |= activity == Activity::Progress;
    round.polls_memory |= activity == Activity::PollsMemory;
    round.touches_memory |= pass_.reached.global.lanes != 0;
    round.lds_pollers += activity == Activity::PollsLds ? 1 : 0;
    if (activity >= Activity::PollsLds) return;
    // The turn lasts until it is clear whether the wave waits.
    if (activity == Activity::Repeats) turn = 0;
    if (activity == Activity::Progress && by_chance()) return;
  }
}

WorkgroupCheck::Activity WorkgroupRun::step(int index) {
  Wave& wave = waves_[index];
  const InstructionIndex current = wave.next;
  const Subject& subject = pass_.subject;
  const InstructionFacts& facts = subject.facts[current];
  if (++wave.instructions > subject.options.max_instructions)
    exceed_instruction_limit(*subject.job.program, current, workgroup_, index, subject.options.max_instructions);
  Outcome& outcome = pass_.outcome;
  ++outcome.coverage.wave_instructions;
  ++outcome.effort;
  if (facts.timing.unit == Unit::Mfma)
    (pass_.plan.values ? outcome.effort : outcome.effort_of_values) += kEffortOfComputedMfma;

  const Witness by{current, workgroup_, index};
  const LaneMask lanes = check_.before(by, *wave.stream);
  effects_.branch_taken = effects_.addresses_unknown = effects_.flat_reached_lds = false;
  effects_.lds.limit = kNoLdsAccess;
  pass_.reached.global.lanes = pass_.reached.scratch.lanes = 0;
  try {
    wave.next = wave.stream->step(outcome.coverage.wave_instructions * kIssueSlot, effects_);
  } catch (const KernelFault&) {
    check_.explain_fault(by);
    throw;
  }
  if (facts.timing.unit == Unit::Vmem || facts.timing.unit == Unit::Smem) {
    pass_.executor.synchronize();
    if (pass_.steers[current] && is_coherent(facts)) ++coherent_reads_;
  }
  wave.at_barrier = facts.timing.kind == TimingKind::Barrier;
  const WorkgroupCheck::Activity activity =
      check_.after(by, *wave.stream, lanes, effects_, wave.next == kNoInstruction);
  if (facts.timing.unit != Unit::Lds || facts.lds_role != LdsRole::None || !is_global_wave_sync(*facts.instruction))
    return activity;
  pass_.executor.synchronize();
  check_.synchronize_grid(index, wave.next != current);
  return wave.next == current ? WorkgroupCheck::Activity::PollsMemory : WorkgroupCheck::Activity::Progress;
}

void WorkgroupRun::report_deadlock() const {
  const auto wave = std::ranges::find_if(waves_, &Wave::runnable);
  cdnasim::report_deadlock(*pass_.subject.job.program, wave->next, workgroup_, static_cast<int>(wave - waves_.begin()),
                           "");
}

}  // namespace cdnasim::check
