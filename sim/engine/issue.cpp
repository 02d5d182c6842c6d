// The arbiter: which wave issues when, and why the others do not. This is the simulator's hot loop.
#include <algorithm>
#include <bit>
#include <utility>

#include "sim/engine/compute_unit.h"

namespace cdnasim {
namespace {

constexpr int kMfmaFollower = static_cast<int>(Follower::Mfma);

constexpr Cycle kCyclesPerLook = 512;  ///< At how soon a wave can end.

/// By the first SIMD, the place of each.
constexpr int kPlaces[kSimdsPerCu][kSimdsPerCu] = {{0, 1, 2, 3}, {3, 0, 1, 2}, {2, 3, 0, 1}, {1, 2, 3, 0}};

constexpr Cycle next_slot(Cycle cycle) { return (cycle + kIssueSlot - 1) & -kIssueSlot; }

/// Whether `op`, which is known to have the form kForm, has the form kOther.
template <Form kForm, Form kOther>
CDNASIM_INLINE bool is(const TimedOp& op) {
  return kForm == Form::Any ? op.form == kOther : kForm == kOther;
}

template <Form kForm>
CDNASIM_INLINE bool is_vector(const TimedOp& op) {
  return is<kForm, Form::Valu>(op) || is<kForm, Form::Mfma>(op);
}

}  // namespace

std::optional<Cycle> ComputeUnit::run() {
  Cycle next_look = 0;
  horizon_ = parked() != 0 ? context_->window.end : context_->horizon;
  for (Simd& simd : simds_) limit_alone(simd);
  for (bool goes_on = true; goes_on;) {
    const auto first_of = [&](int simd) { return simds_[simd].waves.first().in_place(kPlaces[first_simd_][simd]); };
    const Attempt first = earlier(earlier(first_of(0), first_of(1)), earlier(first_of(2), first_of(3)));
    const Cycle now = next_attempt_ = first.cycle();
    if (now >= horizon_) break;
    if (now >= next_look) [[unlikely]] {
      first_start_ = earliest_end() + longest_alone_;
      next_look = now + kCyclesPerLook;
    }
    Simd& simd = simds_[(first_simd_ + first.place()) % kSimdsPerCu];
    Wave& wave = simd.waves.wave_of(first);
    goes_on = attempt_as<Turn::InOrder>(first.form(), simd, wave);
    if (goes_on) run_alone(simd, wave, now);
  }
  if (finished_.empty()) return std::nullopt;
  for (Wave* wave : finished_) retire(*wave, finished_at_);
  finished_.clear();
  return finished_at_;
}

/// The host predicts its branches far better along one wave than from wave to wave. Other SIMDs can only wake a wave at
/// a barrier or make room for a new one, so until then, or until another wave of the SIMD has its turn, the timing is
/// the same.
CDNASIM_INLINE void ComputeUnit::run_alone(Simd& simd, Wave& wave, Cycle now) {
  const Attempt others = simd.waves.first_but(wave);
  if (wave.form < Form::Lds) {
    const Cycle undisturbed = std::min(std::max(now + longest_alone_, first_start_), simd.alone_until);
    const Cycle limit = std::min(undisturbed, others.limit_for(wave.rank));
    while (wave.ready < limit && wave.form < Form::Lds) {
      const TimedOp& op = ops_[wave.next];
      if (wave.ready + op.run_cycles < limit && replay_run(simd, wave, limit)) continue;
      if (!attempt_as<Turn::Alone>(wave.form, simd, wave)) break;
    }
  }
  simd.waves.put_back(wave, others);
  if (simd.priorities_changed && simd.waves.first().cycle() > now) [[unlikely]] {
    simd.priorities_changed = false;
    simd.waves.sort();
    limit_alone(simd);
  }
}

/// Issues the ALU run that the wave has come to all at once, if the last of it comes before `limit`.
bool ComputeUnit::replay_run(Simd& simd, Wave& wave, Cycle limit) {
  const Cycle now = wave.ready;
  const TimedOp& op = ops_[wave.next];
  if (wave.executed + op.run_length > max_instructions_ || !AluRun::can_start(simd, now)) return false;
  for (std::uint32_t line = op.line_number; line <= ops_[wave.next + op.run_length].line_number; ++line) {
    if (settled_code_[line] == 0) return false;
  }
  AluRun& run = context_->runs.find(simd, wave);
  if (run.is_empty()) time_run(run);
  if (now + run.last_attempt >= limit) return false;
  for (int step = 0; step < run.steps; ++step) wave.stream->step(now, context_->effects);
  run.replay(simd, wave);
  wave.form = ops_[wave.next].form;
  stepped_ += op.run_length;
  return true;
}

/// Issues the run's instructions for a wave and a SIMD that stand in for all that start it alike.
void ComputeUnit::time_run(AluRun& run) {
  AluRuns::Trial trial(run, context_->runs);
  InstructionStats* const stats = std::exchange(stats_, trial.stats);
  const std::int64_t stepped = stepped_;
  Cycle last_attempt = 0;
  for (const int length = ops_[trial.wave.next].run_length; trial.wave.executed < length;) {
    last_attempt = trial.wave.ready;
    attempt_any<Turn::Alone>(trial.simd, trial.wave, ops_[trial.wave.next]);
  }
  stats_ = stats;
  stepped_ = stepped;
  trial.finish(last_attempt);
}

template <ComputeUnit::Turn kTurn>
CDNASIM_INLINE bool ComputeUnit::attempt_as(Form form, Simd& simd, Wave& wave) {
  const TimedOp& op = ops_[wave.next];
  switch (form) {
    case Form::Valu: return attempt<kTurn, Form::Valu>(simd, wave, op);
    case Form::Mfma: return attempt<kTurn, Form::Mfma>(simd, wave, op);
    case Form::Salu: return attempt<kTurn, Form::Salu>(simd, wave, op);
    case Form::Wait: return attempt<kTurn, Form::Wait>(simd, wave, op);
    case Form::Lds: return kTurn == Turn::InOrder && attempt<kTurn, Form::Lds>(simd, wave, op);
    case Form::Vmem: return kTurn == Turn::InOrder && attempt<kTurn, Form::Vmem>(simd, wave, op);
    default: return attempt_any<kTurn>(simd, wave, op);
  }
}

template <ComputeUnit::Turn kTurn>
[[gnu::noinline]] bool ComputeUnit::attempt_any(Simd& simd, Wave& wave, const TimedOp& op) {
  return attempt<kTurn, Form::Any>(simd, wave, op);
}

template <ComputeUnit::Turn kTurn, Form kForm>
CDNASIM_INLINE bool ComputeUnit::attempt(Simd& simd, Wave& wave, const TimedOp& op) {
  const Cycle now = wave.ready;
  if (!is_fetched(wave, op)) [[unlikely]] {
    if (kTurn == Turn::Alone || (is_ahead(now) && !stays_fetched(op))) return false;
    if (!fetch(wave, op, now)) return true;
  }
  if (const Stall busy = pipe_stall<kForm>(simd, op, now); busy.until > now) {
    spend<kForm>(wave, busy.cause, busy.until);
    return true;
  }
  const bool draining = kForm == Form::Any && wave.draining;
  if (draining || !(is_vector<kForm>(op) || is<kForm, Form::Salu>(op))) {
    if (kForm != Form::Wait && (op.seen_outside || draining) && is_ahead(now)) return false;
    if (const Stall full = queue_stall<kForm>(wave, op, now); full.until > now) {
      if (full.until == kNever && is_ahead(now)) return false;
      full.until == kNever ? await_answer(wave, full) : stall(wave, full);
      return true;
    }
    if (draining) {
      wave.ready = kNever;
      finished_.push_back(&wave);
      finished_at_ = now;
      prefetch_range(wave.workgroup, sizeof(Workgroup));
      horizon_ = now + 1;
      return true;
    }
  }
  issue<kForm>(simd, wave, op, now);
  return true;
}

/// Whether the wave's instruction is in the instruction cache; if not, the wave waits for it.
bool ComputeUnit::fetch(Wave& wave, const TimedOp& op, Cycle now) {
  const Cycle fetched = caches_->instruction.fetch(op.code_line, now);
  if (fetched <= now) {
    wave.fetched_line = op.code_line;
    if (stays_fetched(op)) settled_code_[op.line_number] = 1;
    return true;
  }
  // What has no time yet gets one at the sync point, and it lies after the sync point.
  const Cycle until = fetched == kNever ? context_->window.end : next_slot(fetched);
  if (wave.executed == 0) {
    delay_start(wave, until);
  } else {
    context_->tally.code_miss_cycles += until - wave.ready;
    spend(wave, Cause::Fetch, until);
  }
  return false;
}

template <Form kForm>
CDNASIM_INLINE Stall ComputeUnit::pipe_stall(const Simd& simd, const TimedOp& op, Cycle now) {
  if (kForm == Form::Wait) return {};
  if (const Cycle allowed = simd.mfma_allows[static_cast<int>(op.follower)]; kForm != Form::Salu && allowed > now)
    return {allowed, Cause::MfmaBusy};
  const Cycle free = simd.port_free[static_cast<int>(op.port)];
  if (free <= now) return {};
  if (!is_vector<kForm>(op)) return {free, Cause::Arbitration};
  if (simd.vector_issue == now && (simd.pipes_left & op.joins) != 0) return {};
  return {free, free > simd.vector_issue + kIssueSlot ? Cause::ValuBusy : Cause::Arbitration};
}

template <Form kForm>
CDNASIM_INLINE Stall ComputeUnit::queue_stall(Wave& wave, const TimedOp& op, Cycle now) {
  const auto full = [&](WaitCounter& counter) {
    const auto* blocker = counter.blocker_of_next(now);
    return blocker != nullptr ? blocker->done : 0;
  };
  if (kForm == Form::Any && wave.draining) {
    Stall wait = counter_stall(wave, 0, 0, now);
    wait.cause = Cause::Drain;
    return wait;
  }
  if (is<kForm, Form::Wait>(op)) {
    // The wait's own slot is the operation's last, so that the next instruction issues as that completes.
    Stall wait = counter_stall(wave, op.timing.vmcnt, op.timing.lgkmcnt, now + kIssueSlot);
    if (wait.until != kNever) wait.until -= kIssueSlot;
    return wait;
  }
  if (is<kForm, Form::Lds>(op)) return {std::max(lds_.request(wave.simd, now), full(wave.lgkmcnt)), Cause::LdsQueue};
  if (is<kForm, Form::Vmem>(op))
    return {std::max(memory_.accepts_at(), std::max(full(wave.vmcnt), full(wave.lgkmcnt))), Cause::MemoryQueue};
  return op.timing.unit == Unit::Smem ? Stall{full(wave.lgkmcnt), Cause::MemoryQueue} : Stall{};
}

CDNASIM_INLINE Stall ComputeUnit::counter_stall(Wave& wave, int vmcnt, int lgkmcnt, Cycle now) {
  const auto* vector = vmcnt < kMaxVmcnt ? wave.vmcnt.blocker(vmcnt, now) : nullptr;
  const auto* other = lgkmcnt < kMaxLgkmcnt ? wave.lgkmcnt.blocker(lgkmcnt, now) : nullptr;
  const auto* latest = vector == nullptr || (other != nullptr && other->done > vector->done) ? other : vector;
  if (latest == nullptr) return {};
  const Unit unit = ops_[latest->instruction].timing.unit;
  const Cause memory = unit == Unit::Smem ? Cause::WaitSmem : Cause::WaitVmem;
  return {latest->done, unit == Unit::Lds ? Cause::WaitLds : memory, latest};
}

CDNASIM_INLINE void ComputeUnit::stall(Wave& wave, const Stall& stall) {
  const Cycle until = next_slot(stall.until);
  if (stall.awaited != nullptr && stall.cause != Cause::Drain) {
    context_->tally.add_wait(wave.next, stall.awaited->instruction, until - wave.ready);
    if (wave.recorder != nullptr) wave.recorder->note_wait(stall.awaited->event);
  }
  spend(wave, stall.cause, until);
}

/// The time comes at a sync point, and lies after it. Until then, every attempt would end as this one has.
void ComputeUnit::await_answer(Wave& wave, const Stall& unknown) {
  const TimedOp& op = ops_[wave.next];
  const bool for_answer =
      unknown.awaited != nullptr && op.port == Port::None && ops_[unknown.awaited->instruction].form == Form::Vmem;
  const bool for_room = unknown.cause == Cause::MemoryQueue && op.form == Form::Vmem &&
                        memory_.accepts_at() == kNever && !context_->launch.mfmas_hold_memory &&
                        wave.vmcnt.blocker_of_next(wave.ready) == nullptr &&
                        wave.lgkmcnt.blocker_of_next(wave.ready) == nullptr;
  if (!parks_ || !(for_answer || for_room)) return stall(wave, {context_->window.end, unknown.cause, unknown.awaited});
  (for_answer ? parked_for_answer_ : parked_for_room_) |= std::uint64_t{1} << wave.number;
  wave.parked = {std::exchange(wave.ready, kNever), unknown.awaited, unknown.cause};
  horizon_ = std::min(horizon_, context_->window.end);
  limit_alone(simds_[wave.simd]);
}

void ComputeUnit::unpark(std::uint64_t waves, Cycle now) {
  parked_for_answer_ &= ~waves;
  parked_for_room_ &= ~waves;
  for (; waves != 0; waves &= waves - 1) {
    Wave& wave = *numbered_[std::countr_zero(waves)];
    wave.ready = wave.parked.since;
    stall(wave, {now, wave.parked.cause, wave.parked.awaited});
    wake(wave);
  }
}

/// As a window opens: makes the attempt of each of these parked waves, if that is only going to stall again.
void ComputeUnit::wait_again(std::uint64_t waves) {
  const Cycle now = context_->window.begin;
  parked_for_answer_ &= ~waves;
  for (; waves != 0; waves &= waves - 1) {
    Wave& wave = *numbered_[std::countr_zero(waves)];
    wave.ready = wave.parked.since;
    stall(wave, {now, wave.parked.cause, wave.parked.awaited});
    if (const Stall next = queue_stall<Form::Any>(wave, ops_[wave.next], now); next.until > now)
      next.until == kNever ? await_answer(wave, next) : stall(wave, next);
    wake(wave);
  }
}

template <Form kForm>
CDNASIM_INLINE InstructionIndex ComputeUnit::step(Wave& wave, const TimedOp& op, Cycle now) {
  if (wave.executed >= max_instructions_) [[unlikely]]
    exceed_instruction_limit(context_->launch.source.program(), wave.next, wave.workgroup->number, wave.index,
                             max_instructions_);
  InstructionStats& stats = stats_[wave.next];
  ++stats.executions;
  if (wave.idle_lanes != 0) stats.idle_lanes += wave.idle_lanes;
  ++stepped_;
  wave.effort += op.effort;
  if (op.passed_over) return wave.next + 1;
  Effects& effects = context_->effects;
  if (kForm == Form::Any || kForm == Form::Lds || kForm == Form::Vmem) {
    effects.branch_taken = effects.addresses_unknown = effects.flat_reached_lds = effects.unawaited = false;
    effects.latency = -1;
  }
  const InstructionIndex next = wave.stream->step(now, effects);
  if (op.writes_exec) wave.idle_lanes = kLanes - wave.stream->active_lanes();
  return next;
}

template <Form kForm>
CDNASIM_INLINE void ComputeUnit::issue(Simd& simd, Wave& wave, const TimedOp& op, Cycle now) {
  constexpr bool kAny = kForm == Form::Any;
  const InstructionIndex next = step<kForm>(wave, op, now);
  if (kForm != Form::Wait) simd.port_free[static_cast<int>(op.port)] = now + op.port_cycles;
  if (kAny || kForm == Form::Valu || kForm == Form::Salu)
    wave.last_issue[static_cast<int>(op.producer)] = now + op.hold - kIssueSlot;
  if (is<kForm, Form::Mfma>(op)) {
    const Cycle start = now + (simd.mfma_allows[kMfmaFollower] < now ? op.lead : 0);
    for (int follower = 0; follower < kFollowers - 1; ++follower)
      simd.mfma_allows[follower] = start + op.blocks[follower];
    simd.pipes_left = 0;
    simd.vector_issue = now;
  } else if (is<kForm, Form::Valu>(op)) {
    const bool first_in_slot = simd.vector_issue != now, matrix_idle = simd.mfma_allows[kMfmaFollower] <= now;
    simd.pipes_left = op.leaves * int{first_in_slot} * int{matrix_idle};
    simd.vector_issue = now;
  }

  if (is<kForm, Form::Lds>(op)) {
    issue_lds(wave, op, now);
  } else if (is<kForm, Form::Vmem>(op)) {
    issue_vector_memory(wave, op, now);
  } else if (kAny && op.timing.unit == Unit::Smem) {
    issue_scalar_memory(wave, op, now);
  } else if (kAny && op.timing.kind == TimingKind::Barrier) {
    return arrive_at_barrier(wave, next, now);
  } else if (kAny && wave.recorder != nullptr) {
    wave.recorder->issue(wave.next, now, op.busy);
  }
  if (kAny && op.timing.kind == TimingKind::SetPriority) {
    simd.priorities_changed = true;
    simd.alone_until = 0;
    wave.priority = op.timing.immediate;
  }

  // The tally gets these cycles at the end, for all executions at once.
  wave.ready = now + op.hold;
  if (kAny && wave.recorder != nullptr) wave.recorder->add_cycles(op.hold_cause(), op.hold);
  if (is<kForm, Form::Lds>(op) && lds_.sent(wave.simd) > wave.ready) [[unlikely]]
    spend<kForm>(wave, Cause::LdsQueue, next_slot(lds_.sent(wave.simd)));
  const bool branches = kAny && op.timing.kind == TimingKind::Branch && next != kNoInstruction;
  move_on<kForm>(simd, wave, next, now, branches && follow_branch(wave, op, next, now) ? Cause::Branch : Cause::Fetch);
  if (next == kNoInstruction) [[unlikely]]
    release_barrier_if_full(*wave.workgroup, now);
}

/// Returns whether it was taken.
bool ComputeUnit::follow_branch(Wave& wave, const TimedOp& op, InstructionIndex next, Cycle now) {
  const bool taken = !op.passed_over && context_->effects.branch_taken;
  // A branch at the end of a block refetches the next one even if it is not taken.
  if (taken || ops_[next].block != op.block)
    wave.buffer.refill(core_->fetch, ops_[next], now + (taken ? core_->issue.taken_branch : core_->fetch.latency));
  stats_[wave.next].taken += taken ? 1 : 0;
  if (taken && next <= wave.next) wave.spin.note_backward_branch(wave.next, wave.executed, *wave.stream);
  return taken;
}

/// As in a hardware trace, a wave attempts an instruction only once that is fetched and clear of interlocks, so those
/// cycles belong to the instruction before it. Internal instructions are attempted at once.
template <Form kForm>
CDNASIM_INLINE void ComputeUnit::move_on(Simd& simd, Wave& wave, InstructionIndex next, Cycle now, Cause fetching) {
  ++wave.executed;
  if (next == kNoInstruction) [[unlikely]] {
    set_draining(wave, true);
    --wave.workgroup->running_waves;
    return;
  }
  const TimedOp& op = ops_[next];
  const Cycle fetched = wave.buffer.reach(core_->fetch, op, now);
  if (fetched > wave.ready && op.port != Port::None) spend<kForm>(wave, fetching, next_slot(fetched));
  if (op.interlocked) {
    Cycle clear = wave.ready;
#pragma GCC unroll 4
    for (int producer = 0; producer < kProducers - 1; ++producer)
      clear = std::max(clear, wave.last_issue[producer] + op.after[producer]);
    spend<kForm>(wave, Cause::Interlock, clear);
  }
  wave.next = next;
  wave.form = kForm != Form::Any || specializes_ ? op.form : Form::Shared;
  if (kForm == Form::Any && wave.recorder != nullptr) wave.recorder->next_attempt(wave.ready);
  if (fetched > wave.ready) spend<kForm>(wave, fetching, next_slot(fetched));
  // The matrix unit only gets busier, so an attempt before it is free can be spared.
  if (op.spares_attempts && is_fetched(wave, op))
    spend<kForm>(wave, Cause::MfmaBusy, std::max(wave.ready, simd.mfma_allows[kMfmaFollower]));
}

void ComputeUnit::leave_barrier(Wave& wave, InstructionIndex next, Cycle now) {
  move_on<Form::Any>(simds_[wave.simd], wave, next, now, Cause::Fetch);
}

}  // namespace cdnasim
