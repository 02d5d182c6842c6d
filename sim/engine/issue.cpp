// The arbiter: which wave issues when, and why the others do not. This is the simulator's hot loop.
#include <algorithm>

#include "sim/engine/compute_unit.h"

namespace cdnasim {
namespace {

constexpr int kMfmaFollower = static_cast<int>(Follower::Mfma);

constexpr Cycle next_slot(Cycle cycle) { return (cycle + kIssueSlot - 1) & -kIssueSlot; }

}  // namespace

std::optional<Cycle> ComputeUnit::run() {
  const Cycle horizon = context_->horizon;
  while (next_attempt_ < horizon) {
    const Cycle now = next_attempt_;
    for (unsigned turn = first_simd_, last = turn + kSimdsPerCu; turn < last; ++turn) {
      Simd& simd = simds_[turn % kSimdsPerCu];
      if (simd.next_attempt > now) continue;
      if (!visit<Turn::InOrder>(simd, now)) return std::nullopt;
      run_alone(simd, now);
    }
    next_attempt_ = std::min(std::min(simds_[0].next_attempt, simds_[1].next_attempt),
                             std::min(simds_[2].next_attempt, simds_[3].next_attempt));
    if (priorities_changed_) sort_by_priority();
    if (finished_.empty()) continue;
    for (Wave* wave : finished_) retire(*wave, now);
    finished_.clear();
    return now;
  }
  return std::nullopt;
}

/// The host predicts its branches far better along one wave than from SIMD to SIMD. Other SIMDs can only wake a wave at
/// a barrier or make room for a new one, so until then the timing is the same.
[[gnu::always_inline]] inline void ComputeUnit::run_alone(Simd& simd, Cycle now) {
  if (simd.at_barrier > 0 || priorities_changed_) return;
  const Cycle limit = std::min(now + longest_alone_, context_->horizon);
  if (simd.by_priority.size() > 1) {
    while (simd.next_attempt < limit && visit<Turn::Alone>(simd, simd.next_attempt)) {
    }
    return;
  }
  Wave& wave = **simd.by_priority.begin();
  while (wave.ready < limit && !ops_[wave.next].seen_by_cu && attempt<Turn::Alone>(simd, wave, wave.ready)) {
  }
  simd.next_attempt = wave.ready;
}

template <ComputeUnit::Turn kTurn>
[[gnu::always_inline]] inline bool ComputeUnit::visit(Simd& simd, Cycle now) {
  simd.next_attempt = kNever;
  for (Wave* wave : simd.by_priority) {
    if (wave->ready <= now && !attempt<kTurn>(simd, *wave, now)) {
      simd.next_attempt = now;
      return false;
    }
    simd.next_attempt = std::min(simd.next_attempt, wave->ready);
  }
  return true;
}

template <ComputeUnit::Turn kTurn>
[[gnu::always_inline]] inline bool ComputeUnit::attempt(Simd& simd, Wave& wave, Cycle now) {
  const TimedOp& op = ops_[wave.next];
  if (!is_fetched(wave, op)) [[unlikely]] {
    if (kTurn == Turn::Alone || (is_ahead(now) && !stays_fetched(op))) return false;
    if (!fetch(wave, op, now)) return true;
  }
  if (const Stall busy = pipe_stall(simd, op, now); busy.until > now) {
    spend(wave, busy.cause, busy.until);
    return true;
  }
  if (op.port != Port::Vector || wave.draining) {
    if (kTurn == Turn::Alone && (op.seen_by_cu || wave.draining)) return false;
    if (is_ahead(now) && (op.seen_outside || wave.draining)) return false;
    if (const Stall full = queue_stall(wave, op, now); full.until > now) {
      if (full.until == kNever && is_ahead(now)) return false;
      stall(wave, full);
      return true;
    }
    if (wave.draining) {
      wave.ready = kNever;
      finished_.push_back(&wave);
      return true;
    }
  }
  issue<kTurn>(simd, wave, op, now);
  return true;
}

/// Whether the wave's instruction is in the instruction cache; if not, the wave waits for it.
bool ComputeUnit::fetch(Wave& wave, const TimedOp& op, Cycle now) {
  const Cycle fetched = caches_->instruction.fetch(op.code_line, now);
  if (fetched <= now) {
    wave.fetched_line = op.code_line;
    if (stays_fetched(op)) settled_code_.add(op.code_line);
  } else if (wave.executed == 0) {
    delay_start(wave, fetched == kNever ? context_->window.end : fetched);
  } else {
    const Cycle since = wave.ready;
    stall(wave, {fetched, Cause::Fetch});
    context_->tally.code_miss_cycles += wave.ready - since;
  }
  return fetched <= now;
}

[[gnu::always_inline]] inline ComputeUnit::Stall ComputeUnit::pipe_stall(const Simd& simd, const TimedOp& op,
                                                                         Cycle now) {
  if (const Cycle allowed = simd.mfma_allows[static_cast<int>(op.follower)]; allowed > now)
    return {allowed, Cause::MfmaBusy};
  const Cycle free = simd.port_free[static_cast<int>(op.port)];
  if (free <= now || (simd.vector_issue == now && (simd.pipes_left & op.joins) != 0)) return {};
  return {free,
          op.port == Port::Vector && free > simd.vector_issue + kIssueSlot ? Cause::ValuBusy : Cause::Arbitration};
}

[[gnu::always_inline]] inline ComputeUnit::Stall ComputeUnit::queue_stall(Wave& wave, const TimedOp& op, Cycle now) {
  if (wave.draining) return {counter_stall(wave, 0, 0, now).until, Cause::Drain};
  const auto full = [&](WaitCounter& counter) {
    const auto* blocker = counter.blocker_of_next(now);
    return blocker != nullptr ? blocker->done : 0;
  };
  switch (op.timing.kind) {
    case TimingKind::WaitCount: {
      // The wait's own slot is the operation's last, so that the next instruction issues as that completes.
      Stall wait = counter_stall(wave, op.timing.vmcnt, op.timing.lgkmcnt, now + kIssueSlot);
      if (wait.until != kNever) wait.until -= kIssueSlot;
      return wait;
    }
    case TimingKind::Lds: return {std::max(lds_.request(wave.simd, now), full(wave.lgkmcnt)), Cause::LdsQueue};
    case TimingKind::Smem: return {full(wave.lgkmcnt), Cause::MemoryQueue};
    case TimingKind::Vmem:
    case TimingKind::CacheControl:
      return {std::max({memory_.accepts_at(), full(wave.vmcnt), full(wave.lgkmcnt)}), Cause::MemoryQueue};
    default: return {};
  }
}

ComputeUnit::Stall ComputeUnit::counter_stall(Wave& wave, int vmcnt, int lgkmcnt, Cycle now) {
  const auto* vector = vmcnt < kMaxVmcnt ? wave.vmcnt.blocker(vmcnt, now) : nullptr;
  const auto* other = lgkmcnt < kMaxLgkmcnt ? wave.lgkmcnt.blocker(lgkmcnt, now) : nullptr;
  const auto* latest = vector == nullptr || (other != nullptr && other->done > vector->done) ? other : vector;
  if (latest == nullptr) return {};
  const Unit unit = ops_[latest->instruction].timing.unit;
  const Cause memory = unit == Unit::Smem ? Cause::WaitSmem : Cause::WaitVmem;
  return {latest->done, unit == Unit::Lds ? Cause::WaitLds : memory, latest};
}

void ComputeUnit::stall(Wave& wave, const Stall& stall) {
  // What has no time yet gets one at the sync point, and it lies after the sync point.
  const Cycle until = stall.until == kNever ? context_->window.end : next_slot(stall.until);
  if (stall.awaited != nullptr) {
    context_->tally.add_wait(wave.next, stall.awaited->instruction, until - wave.ready);
    if (wave.recorder != nullptr) wave.recorder->note_wait(stall.awaited->event);
  }
  spend(wave, stall.cause, until);
}

template <ComputeUnit::Turn kTurn>
[[gnu::always_inline]] inline void ComputeUnit::issue(Simd& simd, Wave& wave, const TimedOp& op, Cycle now) {
  if (wave.executed >= max_instructions_) [[unlikely]]
    exceed_instruction_limit(context_->launch.source.program(), wave.next, wave.workgroup->number, wave.index,
                             max_instructions_);
  InstructionIndex next = wave.next + 1;
  if (wave.idle_lanes != 0) stats_[wave.next].idle_lanes += wave.idle_lanes;
  if (!op.passed_over) {
    Effects& effects = context_->effects;
    effects.branch_taken = effects.addresses_unknown = effects.flat_reached_lds = effects.unawaited = false;
    effects.latency = -1;
    next = wave.stream->step(now, effects);
    if (op.writes_exec) wave.idle_lanes = kLanes - wave.stream->active_lanes();
  }

  ++stats_[wave.next].executions;
  ++stepped_;
  wave.effort += op.effort;
  simd.port_free[static_cast<int>(op.port)] = now + op.port_cycles;
  wave.last_issue[static_cast<int>(op.producer)] = now + op.hold - kIssueSlot;
  if (op.follower == Follower::Mfma) {
    const Cycle start = now + (simd.mfma_allows[kMfmaFollower] < now ? op.lead : 0);
    for (int follower = 0; follower < kFollowers - 1; ++follower)
      simd.mfma_allows[follower] = start + op.blocks[follower];
    simd.pipes_left = 0;
    simd.vector_issue = now;
  } else if (op.port == Port::Vector) {
    simd.pipes_left = simd.vector_issue != now && simd.mfma_allows[kMfmaFollower] <= now ? op.leaves : 0;
    simd.vector_issue = now;
  }
  Cycle held = 0;
  if (kTurn == Turn::Alone || !op.seen_by_cu) {
    if (wave.recorder != nullptr) [[unlikely]]
      wave.recorder->issue(wave.next, now, op.busy);
  } else if (op.timing.unit == Unit::Lds) {
    issue_lds(wave, op, now);
    held = lds_.sent(wave.simd);
  } else if (op.timing.unit == Unit::Vmem) {
    issue_vector_memory(wave, op, now);
  } else if (op.timing.unit == Unit::Smem) {
    issue_scalar_memory(wave, op, now);
  } else if (op.timing.kind == TimingKind::Barrier) {
    return arrive_at_barrier(wave, next, now);
  } else {
    note_issue(wave, now, 0);
    if (op.timing.kind == TimingKind::SetPriority) set_priority(wave, op.timing.immediate);
  }
  finish_issue(wave, op, next, now, held);
}

[[gnu::always_inline]] inline void ComputeUnit::finish_issue(Wave& wave, const TimedOp& op, InstructionIndex next,
                                                             Cycle now, Cycle held) {
  // The tally gets these cycles at the end, for all executions at once.
  wave.ready = now + op.hold;
  if (wave.recorder != nullptr) [[unlikely]]
    wave.recorder->add_cycles(op.hold_cause(), op.hold);
  if (held > wave.ready) [[unlikely]]
    spend(wave, Cause::LdsQueue, next_slot(held));
  bool taken = false;
  if (op.timing.kind == TimingKind::Branch && next != kNoInstruction) {
    taken = !op.passed_over && context_->effects.branch_taken;
    // A branch at the end of a block refetches the next one even if it is not taken.
    if (taken || ops_[next].block != op.block) {
      wave.buffer.refill(core_->fetch, ops_[next], now + (taken ? core_->issue.taken_branch : core_->fetch.latency));
    }
    stats_[wave.next].taken += taken ? 1 : 0;
    if (taken && next <= wave.next) wave.spin.note_backward_branch(wave.next, wave.executed, *wave.stream);
  }
  move_on(wave, next, now, taken ? Cause::Branch : Cause::Fetch);
  if (wave.draining) [[unlikely]]
    release_barrier_if_full(*wave.workgroup, now);
}

/// As in a hardware trace, a wave attempts an instruction only once that is fetched and clear of interlocks, so those
/// cycles belong to the instruction before it. Internal instructions are attempted at once.
[[gnu::always_inline]] inline void ComputeUnit::move_on(Wave& wave, InstructionIndex next, Cycle now, Cause fetching) {
  ++wave.executed;
  if (next == kNoInstruction) [[unlikely]] {
    wave.draining = true;
    --wave.workgroup->running_waves;
    return;
  }
  const TimedOp& op = ops_[next];
  const Cycle fetched = next_slot(wave.buffer.reach(core_->fetch, op, now));
  if (op.port != Port::None && fetched > wave.ready) spend(wave, fetching, fetched);
  if (op.port != Port::Vector) {
    Cycle clear = 0;
    for (int producer = 0; producer < kProducers - 1; ++producer) {
      clear = std::max(clear, wave.last_issue[producer] + op.after[producer]);
    }
    if (clear > wave.ready) spend(wave, Cause::Interlock, clear);
  }
  wave.next = next;
  if (wave.recorder != nullptr) [[unlikely]]
    wave.recorder->next_attempt(wave.ready);
  if (fetched > wave.ready) spend(wave, fetching, fetched);
  // The matrix unit only gets busier, so an attempt before it is free can be spared.
  if (op.spares_attempts && is_fetched(wave, op)) {
    spend(wave, Cause::MfmaBusy, std::max(wave.ready, simds_[wave.simd].mfma_allows[kMfmaFollower]));
  }
}

void ComputeUnit::set_priority(Wave& wave, std::uint8_t priority) {
  priorities_changed_ = true;
  wave.priority = priority;
}

void ComputeUnit::leave_barrier(Wave& wave, InstructionIndex next, Cycle now) {
  move_on(wave, next, now, Cause::Fetch);
}

}  // namespace cdnasim
