#include "sim/engine/compute_unit.h"

#include <algorithm>

namespace cdnasim {
namespace {

bool is_free(const Simd& simd, int slot) { return slot >= std::ssize(simd.slots) || !simd.slots[slot].taken; }

/// How far a SIMD may get ahead of the others: no wave that is yet to start can issue sooner. Snippets and traces end
/// without s_endpgm, and pinned waves may start in the past, so they stay in step.
Cycle longest_alone(const LaunchContext& launch) {
  const bool foreseeable = launch.source.program().descriptor.present && launch.dispatch.pinned.empty();
  return foreseeable && !launch.options.reference ? launch.machine.core.dispatch.first_issue : 0;
}

}  // namespace

ComputeUnit::ComputeUnit(XcdContext& context, int index, SharedCaches& caches)
    : ops_(context.launch.ops.data()),
      stats_(context.tally.instructions.data()),
      context_(&context),
      core_(&context.launch.machine.core),
      max_instructions_(context.launch.options.max_instructions),
      longest_alone_(longest_alone(context.launch)),
      settled_code_(context.launch.ops.back().line_number + 1),
      waves_fitting_(waves_fitting_simd(context.launch.machine, context.launch.dispatch.resources)),
      specializes_(!context.launch.options.reference),
      parks_(specializes_ && context.launch.dispatch.pinned.empty()),
      caches_(&caches),
      index_(index),
      lds_(core_->lds),
      memory_(context.launch.machine.memory, context.requests, context.tally.l1) {
  const RecordOptions& record = context.launch.options.record;
  if (std::ranges::find(record.cus, CuId{context.xcd, index}) != record.cus.end()) {
    recorder_ = std::make_unique<CuRecorder>(record.max_events / record.cus.size());
    // Which events fill the recording depends on their order.
    longest_alone_ = 0;
    specializes_ = parks_ = false;
  }
}

std::optional<Placement> ComputeUnit::find_room() const {
  const LaunchContext& launch = context_->launch;
  const WorkgroupResources& needed = launch.dispatch.resources;
  const int lds_bytes = launch.occupancy.lds_allocated;
  if (lds_bytes * (static_cast<int>(workgroups_.size()) + 1) > launch.machine.lds.size) return std::nullopt;
  std::array<int, kSimdsPerCu> room{};
  for (int simd = 0; simd < kSimdsPerCu; ++simd)
    room[simd] = waves_fitting_ - static_cast<int>(simds_[simd].waves.size());
  if (std::accumulate(room.begin(), room.end(), 0) < needed.waves) return std::nullopt;

  Placement placement{
      .xcd = context_->xcd, .shader_engine = index_ % launch.machine.device.shader_engines, .cu = index_};
  placement.waves.reserve(needed.waves);
  std::array<int, kSimdsPerCu> slot{};
  for (int simd = next_simd_; static_cast<int>(placement.waves.size()) < needed.waves;
       simd = (simd + 1) % kSimdsPerCu) {
    if (room[simd]-- <= 0) continue;
    while (!is_free(simds_[simd], slot[simd])) ++slot[simd];
    placement.waves.push_back({.simd = simd, .slot = slot[simd]++});
  }
  return placement;
}

bool ComputeUnit::slots_are_free(const Placement& placement) const {
  return std::ranges::all_of(placement.waves,
                             [&](const Placement::Wave& wave) { return is_free(simds_[wave.simd], wave.slot); });
}

void ComputeUnit::start(StartedWorkgroup started) {
  const Cycle earlier_begin = started.begin;
  Workgroup& workgroup = workgroups_.emplace_back(std::move(started));
  workgroup.place = std::prev(workgroups_.end());
  workgroup.resident_waves = workgroup.running_waves = static_cast<int>(workgroup.waves.size());
  for (int index = 0; index < workgroup.resident_waves; ++index) {
    Wave& wave = start_wave(workgroup, index, earlier_begin);
    const WavePosition position = workgroup.waves[index].position;
    if (wave.draining) --workgroup.running_waves;
    if (position.at_barrier) arrive_at_barrier(wave, position.next, wave.ready);
  }
  find_next_attempt();
  next_simd_ = (workgroup.placement.waves.back().simd + 1) % kSimdsPerCu;
}

Wave& ComputeUnit::start_wave(Workgroup& workgroup, int index, Cycle earlier_begin) {
  const Placement::Wave& assigned = workgroup.placement.waves[index];
  const auto [position, executed] = workgroup.waves[index];
  Simd& simd = simds_[assigned.simd];
  if (assigned.slot >= static_cast<int>(simd.slots.size())) simd.slots.resize(assigned.slot + 1);
  Simd::Slot& slot = simd.slots[assigned.slot];
  if (!slot.wave) slot.wave = std::make_unique<Wave>();
  slot.taken = true;
  Wave& wave = *slot.wave;
  wave.slot = assigned.slot;
  const Cycle begin = wave.ready =
      round_up(std::max({assigned.not_before, wave.slot_free, context_->window.begin}), kIssueSlot);
  wave.stream = &workgroup.stream->wave(index);
  wave.begin = std::min(begin + context_->skipped, earlier_begin);
  set_draining(wave, position.next == kNoInstruction);
  wave.next = wave.draining ? context_->launch.source.program().entry : position.next - (position.at_barrier ? 1 : 0);
  wave.simd = assigned.simd;
  wave.number = (assigned.slot * kSimdsPerCu + assigned.simd) % numbered_.size();
  numbered_[wave.number] = &wave;
  wave.priority = 0;
  wave.vmcnt.reset();
  wave.lgkmcnt.reset();
  wave.idle_lanes = kLanes - wave.stream->active_lanes();
  wave.fetched_line = {};
  wave.executed = executed;
  wave.last_issue.fill(-kNever);
  wave.workgroup = &workgroup;
  wave.index = index;
  wave.spin = {};
  wave.recorder = nullptr;
  if (recorder_) {
    wave.recorder = recorder_->begin_wave({.workgroup = workgroup.number,
                                           .wave = index,
                                           .xcd = context_->xcd,
                                           .cu = index_,
                                           .simd = assigned.simd,
                                           .slot = assigned.slot,
                                           .begin = begin});
  }

  delay_start(wave, wave.ready + core_->dispatch.first_issue);
  if (simd.waves.empty()) simd.active_since = begin;
  simd.waves.insert(wave);
  workgroup.begin = std::min(workgroup.begin, wave.begin);
  return wave;
}

/// No instruction has been attempted yet, so these cycles belong to none.
void ComputeUnit::delay_start(Wave& wave, Cycle until) {
  const Cycle delay = round_up(until, kIssueSlot) - wave.ready;
  wave.ready += delay;
  wave.buffer.refill(core_->fetch, ops_[wave.next], wave.ready);
  context_->tally.start_cycles += delay;
  if (wave.recorder != nullptr) {
    wave.recorder->add_cycles(Cause::Start, delay);
    wave.recorder->next_attempt(wave.ready);
  }
}

void ComputeUnit::set_draining(Wave& wave, bool draining) {
  wave.draining = draining;
  wave.form = Form::Shared;
}

void ComputeUnit::wake(const Wave& wave) {
  simds_[wave.simd].waves.update(wave);
  next_attempt_ = std::min(next_attempt_, wave.ready);
}

void ComputeUnit::find_next_attempt() {
  Attempt first;
  for (const Simd& simd : simds_) first = earlier(first, simd.waves.first());
  next_attempt_ = first.cycle();
}

void ComputeUnit::arrive_at_barrier(Wave& wave, InstructionIndex next, Cycle now) {
  wave.ready = kNever;
  simds_[wave.simd].waves.update(wave);
  ++simds_[wave.simd].at_barrier;
  simds_[wave.simd].alone_until = 0;
  wave.workgroup->at_barrier.push_back({&wave, now, next});
  release_barrier_if_full(*wave.workgroup, now);
}

void ComputeUnit::count_barrier(Workgroup& workgroup) {
  std::array<std::int64_t, kMaxWavesPerWorkgroup> instructions{};
  for (const Workgroup::Arrival& arrival : workgroup.at_barrier) {
    const Wave& wave = *arrival.wave;
    instructions[wave.index] = wave.executed - std::exchange(workgroup.waves[wave.index].executed, wave.executed);
  }
  const Wave& last = *workgroup.at_barrier.back().wave;
  context_->tally.add_barrier(last.next, last.index, std::span(instructions).first(workgroup.waves.size()));
}

void ComputeUnit::release_barrier_if_full(Workgroup& workgroup, Cycle now) {
  if (workgroup.at_barrier.empty() || std::ssize(workgroup.at_barrier) < workgroup.running_waves) return;
  count_barrier(workgroup);
  const Cycle release = now + round_up<Cycle>(core_->issue.barrier, kIssueSlot);
  for (const auto& [wave, arrival, next] : workgroup.at_barrier) {
    --simds_[wave->simd].at_barrier;
    limit_alone(simds_[wave->simd]);
    wave->ready = arrival;
    spend(*wave, Cause::Barrier, release - kIssueSlot);
    note_issue(*wave, wave->ready, 0);
    spend(*wave, Cause::Issue, release);
    leave_barrier(*wave, next, release - kIssueSlot);
    wake(*wave);
  }
  workgroup.at_barrier.clear();
}

void ComputeUnit::retire(Wave& wave, Cycle now) {
  Tally& tally = context_->tally;
  Simd& simd = simds_[wave.simd];
  Workgroup& workgroup = *wave.workgroup;
  if (wave.recorder != nullptr) wave.recorder->finish(now);
  simd.waves.erase(wave);
  if (simd.waves.empty()) tally.simd_active_cycles += now - simd.active_since;
  wave.workgroup = nullptr;
  simd.slots[wave.slot].taken = false;
  workgroup.waves[wave.index].executed = wave.executed;
  wave.slot_free = now + core_->dispatch.refill;
  tally.last_end = std::max(tally.last_end, now);
  if (--workgroup.resident_waves > 0) return;

  if (workgroup.stream) tally.add_workgroup(workgroup, now + context_->skipped);
  workgroups_.erase(workgroup.place);
}

/// No resident wave can leave its slot sooner. With many waves that is not worth finding out.
Cycle ComputeUnit::earliest_end() const {
  if (longest_alone_ == 0) return 0;
  Cycle earliest = kNever;
  for (const Simd& simd : simds_) {
    if (simd.waves.size() > kFewWaves) return 0;
    for (const WaveList::Entry& entry : simd.waves) {
      const Wave& wave = *entry.wave;
      const Cycle from = wave.ready != kNever ? wave.ready : next_attempt_;
      earliest = std::min(earliest, from + (wave.draining ? 0 : ops_[wave.next].to_end));
    }
  }
  return earliest;
}

void ComputeUnit::add_liveness(Liveness& liveness) const {
  for (const Simd& simd : simds_) {
    for (const auto [attempt, wave] : simd.waves) {
      if (liveness.longest == nullptr || wave->executed > liveness.longest->executed) liveness.longest = wave;
      if (wave->ready == kNever && (parked() >> wave->number & 1) == 0) continue;
      if (wave->draining || !wave->spin.spinning(wave->executed)) {
        ++liveness.working;
      } else if (liveness.spinning == nullptr) {
        liveness.spinning = wave;
      }
    }
  }
}

void ComputeUnit::append_recording(Recording& recording) {
  if (recorder_) recorder_->append_to(recording);
}

}  // namespace cdnasim
