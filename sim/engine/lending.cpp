// How workgroups leave a CU at a sync point, to be run on by the caller, and how they or others come back.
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
  for (const Placement::Wave& assigned : workgroup.placement.waves) {
    Wave* wave = simds_[assigned.simd].slots[assigned.slot].wave.get();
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
    for (const WaveList::Entry& entry : simd.waves) times.push_back(time_of(*entry.wave));
  }
  return times;
}

int ComputeUnit::active_simds() const {
  return static_cast<int>(std::ranges::count_if(simds_, [](const Simd& simd) { return !simd.waves.empty(); }));
}

std::vector<StartedWorkgroup> ComputeUnit::lend() {
  if (recorder_) recorder_->stop();
  std::vector<StartedWorkgroup> lent;
  lent_.clear();
  for (Workgroup& workgroup : workgroups_) {
    if (!workgroup.stream) continue;
    for (StartedWorkgroup::Wave& wave : workgroup.waves) wave.position = {};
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

std::optional<StartedWorkgroup> ComputeUnit::take_back(std::size_t index, StartedWorkgroup successor) {
  Workgroup& workgroup = *lent_[index];
  const std::vector<Wave*> waves = waves_of(workgroup);
  const auto is_in_its_slot = [&](int wave) {
    return successor.waves[wave].position == WavePosition{} || std::ranges::count(waves, wave, &Wave::index) > 0;
  };
  bool fits = successor.stream != nullptr;
  for (int wave = 0; fits && wave < std::ssize(successor.waves); ++wave) fits = is_in_its_slot(wave);
  if (!fits) {
    move_waves(workgroup, std::vector<StartedWorkgroup::Wave>(workgroup.waves.size()));
    return successor.stream ? std::optional(std::move(successor)) : std::nullopt;
  }

  for (Wave* wave : waves) {
    wave->stream = &successor.stream->wave(wave->index);
    wave->executed = successor.waves[wave->index].executed;
    wave->begin += successor.begin - workgroup.begin;
    wave->spin = {};
    wave->idle_lanes = kLanes - wave->stream->active_lanes();
  }
  for (std::size_t wave = 0; wave < workgroup.waves.size(); ++wave)
    workgroup.waves[wave].executed = successor.waves[wave].executed;
  workgroup.number = successor.number;
  workgroup.stream = std::move(successor.stream);
  workgroup.begin = successor.begin;
  const auto position = &StartedWorkgroup::Wave::position;
  if (!std::ranges::equal(workgroup.waves, successor.waves, {}, position, position))
    move_waves(workgroup, successor.waves);
  for (Simd& simd : simds_) simd.waves.sort();
  return std::nullopt;
}

/// The waves keep their accesses in flight, which stand for those that they would have at their new positions.
void ComputeUnit::move_waves(Workgroup& workgroup, std::span<const StartedWorkgroup::Wave> to) {
  for (const Workgroup::Arrival& arrival : std::exchange(workgroup.at_barrier, {})) {
    --simds_[arrival.wave->simd].at_barrier;
    arrival.wave->ready = std::max(arrival.time, context_->window.end);
    wake(*arrival.wave);
  }
  const std::vector<Wave*> waves = waves_of(workgroup);
  workgroup.running_waves = 0;
  for (Wave* wave : waves) {
    const WavePosition position = to[wave->index].position;
    set_draining(*wave, position.next == kNoInstruction);
    wake(*wave);
    if (wave->draining) continue;
    ++workgroup.running_waves;
    wave->next = position.next - (position.at_barrier ? 1 : 0);
    wave->buffer.refill(core_->fetch, ops_[wave->next], wave->ready);
  }
  for (Wave* wave : waves) {
    if (const WavePosition position = to[wave->index].position; position.at_barrier)
      arrive_at_barrier(*wave, position.next, wave->ready);
  }
  find_next_attempt();
}

}  // namespace cdnasim
