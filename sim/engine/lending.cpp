// How workgroups leave a CU at a meeting, to be run on by the caller, and how they or others come back.
#include <algorithm>

#include "sim/engine/compute_unit.h"

namespace cdnasim {
namespace {

/// Null unless the wave waits at a barrier.
const Workgroup::Arrival* arrival_of(const Wave& wave) {
  const auto& arrivals = wave.workgroup->at_barrier;
  const auto found = std::ranges::find(arrivals, &wave, &Workgroup::Arrival::wave);
  return found != arrivals.end() ? &*found : nullptr;
}

Cycle time_of(const Wave& wave) {
  const Workgroup::Arrival* arrival = arrival_of(wave);
  return arrival != nullptr ? arrival->time : wave.ready;
}

WavePosition position_of(const Wave& wave) {
  if (const Workgroup::Arrival* arrival = arrival_of(wave)) return {arrival->next, true};
  return {wave.draining ? kNoInstruction : wave.next};
}

}  // namespace

std::vector<Wave*> ComputeUnit::waves_of(const Workgroup& workgroup) const {
  std::vector<Wave*> waves;
  for (const Placement::Wave& place : workgroup.placement.waves) {
    Wave* wave = simds_[place.simd].slots[place.slot].get();
    if (wave->workgroup == &workgroup) waves.push_back(wave);
  }
  return waves;
}

std::vector<ComputeUnit::Standing> ComputeUnit::standings() const {
  std::vector<Standing> standings;
  for (const Workgroup& workgroup : workgroups_) {
    if (!workgroup.stream) continue;
    Standing& standing = standings.emplace_back(Standing{workgroup.number, workgroup.begin, workgroup.running_waves});
    for (const Wave* wave : waves_of(workgroup)) {
      if (wave->draining) continue;
      standing.effort += wave->effort;
      standing.time += static_cast<double>(time_of(*wave));
    }
  }
  return standings;
}

std::vector<Cycle> ComputeUnit::wave_times() const {
  std::vector<Cycle> times;
  for (const Simd& simd : simds_) {
    for (const Wave* wave : simd.by_priority) times.push_back(time_of(*wave));
  }
  return times;
}

int ComputeUnit::active_simds() const {
  return static_cast<int>(std::ranges::count_if(simds_, [](const Simd& simd) { return !simd.by_priority.empty(); }));
}

std::vector<StartedWorkgroup> ComputeUnit::lend() {
  if (recorder_) recorder_->stop();
  std::vector<StartedWorkgroup> lent;
  lent_.clear();
  for (Workgroup& workgroup : workgroups_) {
    if (!workgroup.stream) continue;
    for (StartedWorkgroup::Wave& wave : workgroup.waves) wave = {};
    for (Wave* wave : waves_of(workgroup)) {
      workgroup.waves[wave->index] = {position_of(*wave), wave->executed};
      if (wave->recorder != nullptr) std::exchange(wave->recorder, nullptr)->cut(time_of(*wave));
    }
    lent.push_back(
        {workgroup.number, workgroup.placement, std::move(workgroup.stream), workgroup.waves, workgroup.begin});
    lent_.push_back(&workgroup);
  }
  return lent;
}

void ComputeUnit::take_back(std::span<StartedWorkgroup> returned) {
  for (std::size_t index = 0; index < lent_.size(); ++index) {
    Workgroup& workgroup = *lent_[index];
    StartedWorkgroup& successor = returned[index];
    if (!successor.stream) {
      dismiss(workgroup);
      continue;
    }
    for (Wave* wave : waves_of(workgroup)) {
      wave->stream = &successor.stream->wave(wave->index);
      wave->executed = successor.waves[wave->index].executed;
      wave->begin += successor.begin - workgroup.begin;
      wave->spin = {};
    }
    workgroup.number = successor.number;
    workgroup.stream = std::move(successor.stream);
    workgroup.begin = successor.begin;
  }
  sort_by_priority();
}

void ComputeUnit::dismiss(Workgroup& workgroup) {
  for (const Workgroup::Arrival& arrival : std::exchange(workgroup.at_barrier, {})) {
    --simds_[arrival.wave->simd].at_barrier;
    arrival.wave->ready = std::max(arrival.time, context_->window.end);
    wake(*arrival.wave);
  }
  for (Wave* wave : waves_of(workgroup)) wave->draining = true;
  workgroup.running_waves = 0;
}

}  // namespace cdnasim
