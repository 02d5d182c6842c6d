#include "sim/engine/compute_unit.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::uint64_t kMostSpans = 125'000;

bool is_free(const Simd& simd, int slot) {
  return slot >= static_cast<int>(simd.slots.size()) || !simd.slots[slot] || simd.slots[slot]->workgroup == nullptr;
}

/// How far a SIMD may get ahead of the others: no wave that is yet to start can issue sooner. Snippets and traces end
/// without s_endpgm, and pinned waves may start in the past, so they stay in step.
Cycle longest_alone(const LaunchContext& launch) {
  const bool foreseeable = launch.source.program().descriptor.present && launch.dispatch.pinned.empty();
  return foreseeable ? launch.machine.core.dispatch.first_issue : 0;
}

}  // namespace

ComputeUnit::ComputeUnit(XcdContext& context, int index, SharedCaches& caches)
    : ops_(context.launch.ops.data()),
      stats_(context.tally.instructions.data()),
      context_(&context),
      core_(&context.launch.machine.core),
      max_instructions_(context.launch.options.max_instructions),
      longest_alone_(longest_alone(context.launch)),
      caches_(&caches),
      lds_(core_->lds),
      memory_(context.launch.machine.memory.l1, context.requests, context.tally.l1),
      unknown_(context.launch.machine.memory),
      index_(index) {
  const RecordOptions& record = context.launch.options.record;
  if (std::ranges::find(record.cus, CuId{context.xcd, index}) != record.cus.end()) {
    recorder_ = std::make_unique<CuRecorder>(record.max_events / record.cus.size());
  }
}

std::optional<Placement> ComputeUnit::find_room() const {
  const LaunchContext& launch = context_->launch;
  const WorkgroupResources& needed = launch.dispatch.resources;
  const int lds_bytes = launch.occupancy.lds_allocated;
  if (lds_bytes * (static_cast<int>(workgroups_.size()) + 1) > launch.machine.lds.size) return std::nullopt;
  const int capacity = waves_fitting_simd(launch.machine, needed);
  std::array<int, kSimdsPerCu> room{};
  for (int simd = 0; simd < kSimdsPerCu; ++simd)
    room[simd] = capacity - static_cast<int>(simds_[simd].by_priority.size());
  if (std::accumulate(room.begin(), room.end(), 0) < needed.waves) return std::nullopt;

  Placement placement{
      .xcd = context_->xcd, .shader_engine = index_ % launch.machine.device.shader_engines, .cu = index_};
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

void ComputeUnit::start(std::uint64_t number, const Placement& placement) {
  Workgroup& workgroup = workgroups_.emplace_back();
  workgroup.number = number;
  workgroup.stream = context_->launch.source.start(number, placement);
  workgroup.resident_waves = workgroup.running_waves = static_cast<int>(placement.waves.size());
  for (int wave = 0; wave < workgroup.resident_waves; ++wave) start_wave(workgroup, wave, placement.waves[wave]);
  next_simd_ = (placement.waves.back().simd + 1) % kSimdsPerCu;
  sort_by_priority();
}

void ComputeUnit::start_wave(Workgroup& workgroup, int index, const Placement::Wave& place) {
  Simd& simd = simds_[place.simd];
  if (place.slot >= static_cast<int>(simd.slots.size())) simd.slots.resize(place.slot + 1);
  if (!simd.slots[place.slot]) simd.slots[place.slot] = std::make_unique<Wave>();
  Wave& wave = *simd.slots[place.slot];
  wave.begin = wave.ready = round_up(std::max({place.not_before, wave.slot_free, context_->window.begin}), kIssueSlot);
  wave.stream = &workgroup.stream->wave(index);
  wave.next = wave.stream->first();
  wave.simd = place.simd;
  wave.priority = 0;
  wave.draining = false;
  wave.fetched_line = {};
  wave.executed = 0;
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
                                           .simd = place.simd,
                                           .slot = place.slot,
                                           .begin = wave.begin});
  }

  delay_start(wave, wave.ready + core_->dispatch.first_issue);
  if (simd.by_priority.empty()) simd.active_since = wave.begin;
  simd.by_priority.push_back(&wave);
  workgroup.begin = std::min(workgroup.begin, wave.begin);
  wake(wave);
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

void ComputeUnit::prefetch_self() const {
  prefetch_range(this, reinterpret_cast<const char*>(&simds_) - reinterpret_cast<const char*>(this));
  for (const Simd& simd : simds_) prefetch_range(&simd, Simd::kHotBytes);
  memory_.prefetch_self();
}

void ComputeUnit::prefetch_waves() const {
  if (!has_attempts()) return;
  for (const Simd& simd : simds_) {
    for (const Wave* wave : simd.by_priority) prefetch_range(wave, Wave::kHotBytes);
  }
  lds_.prefetch();
}

void ComputeUnit::prefetch_streams() const {
  if (!has_attempts()) return;
  for (const Simd& simd : simds_) {
    for (const Wave* wave : simd.by_priority) {
      if (simd.by_priority.size() > 2 && wave->ready >= context_->window.end) continue;
      wave->stream->prefetch();
      wave->lgkmcnt.prefetch();
      wave->vmcnt.prefetch();
    }
  }
}

void ComputeUnit::wake(const Wave& wave) {
  Cycle& attempt = simds_[wave.simd].next_attempt;
  attempt = std::min(attempt, wave.ready);
  next_attempt_ = std::min(next_attempt_, wave.ready);
}

void ComputeUnit::sort_by_priority() {
  const auto rank = [](const Wave* wave) {
    return std::tuple(-wave->priority, wave->begin, wave->workgroup->number, wave->index);
  };
  for (Simd& simd : simds_) std::ranges::sort(simd.by_priority.items(), {}, rank);
  priorities_changed_ = false;
}

void ComputeUnit::arrive_at_barrier(Wave& wave, InstructionIndex next, Cycle now) {
  wave.ready = kNever;
  ++simds_[wave.simd].at_barrier;
  wave.workgroup->at_barrier.push_back({&wave, now, next});
  release_barrier_if_full(*wave.workgroup, now);
}

void ComputeUnit::release_barrier_if_full(Workgroup& workgroup, Cycle now) {
  if (static_cast<int>(workgroup.at_barrier.size()) < workgroup.running_waves) return;
  const Cycle release = now + round_up<Cycle>(core_->issue.barrier, kIssueSlot);
  for (const auto& [wave, arrival, next] : workgroup.at_barrier) {
    --simds_[wave->simd].at_barrier;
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
  simd.by_priority.erase(&wave);
  if (simd.by_priority.empty()) tally.simd_active_cycles += now - simd.active_since;
  wave.workgroup = nullptr;
  wave.slot_free = now + core_->dispatch.refill;
  ++tally.waves;
  tally.last_end = std::max(tally.last_end, now);
  if (--workgroup.resident_waves > 0) return;

  ++tally.workgroups;
  ++tally.workgroups_by_cycles[now - workgroup.begin];
  if (tally.spans.size() < kMostSpans)
    tally.spans.push_back({workgroup.number, context_->xcd, index_, workgroup.begin, now});
  workgroups_.remove_if([&](const Workgroup& other) { return &other == &workgroup; });
}

void ComputeUnit::add_liveness(Liveness& liveness) const {
  for (const Simd& simd : simds_) {
    for (const Wave* wave : simd.by_priority) {
      if (liveness.longest == nullptr || wave->executed > liveness.longest->executed) liveness.longest = wave;
      if (wave->ready == kNever) continue;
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

void ComputeUnit::exceed_instruction_limit(const Wave& wave) const {
  throw KernelFault(
      fmt::format("{}: wave {} of workgroup {} has run {} instructions without ending; it may be in an endless loop. "
                  "--max-instructions raises the limit",
                  context_->launch.source.program().where(wave.next), wave.index, wave.workgroup->number,
                  with_commas(max_instructions_)));
}

}  // namespace cdnasim
