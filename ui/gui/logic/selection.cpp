#include "ui/gui/logic/selection.h"

#include <algorithm>

namespace cdnasim::gui {
namespace {

/// The event under way at `cycle`, or else the nearest one. The wave has events.
std::int64_t nearest_event(const WaveTrace& wave, Cycle cycle) {
  const auto after = std::ranges::upper_bound(wave.events, cycle, {}, &Event::attempt);
  return std::max<std::int64_t>(after - wave.events.begin() - 1, 0);
}

Selection at_event(int wave, const Event& event) { return {event.instruction, wave, event.attempt}; }

template <class Wanted>
const Event* search(const WaveTrace& wave, std::int64_t from, int direction, const Wanted& wanted) {
  for (std::int64_t i = from; i >= 0 && i < std::ssize(wave.events); i += direction) {
    if (wanted(wave.events[i])) return &wave.events[i];
  }
  return nullptr;
}

const Event* nearest_execution(const WaveTrace& wave, InstructionIndex instruction, Cycle cycle) {
  const auto wanted = [&](const Event& event) { return event.instruction == instruction; };
  const std::int64_t here = nearest_event(wave, cycle);
  const Event* later = search(wave, here, 1, wanted);
  const Event* earlier = search(wave, here, -1, wanted);
  if (later == nullptr || earlier == nullptr) return later != nullptr ? later : earlier;
  return later - &wave.events[here] <= &wave.events[here] - earlier ? later : earlier;
}

std::vector<int> live_waves(const Timeline& timeline, Cycle cycle) {
  std::vector<int> waves;
  for (const Track& track : timeline.tracks()) {
    if (const int wave = timeline.wave_at(track, cycle); wave != kNoWave) waves.push_back(wave);
  }
  return waves;
}

const Event* next_iteration(const WaveTrace& wave, std::int64_t here, int direction) {
  const auto same = [&](const Event& event) { return event.instruction == wave.events[here].instruction; };
  const auto starts_again = [&](const Event& event) {
    return &event != wave.events.data() && (&event - 1)->instruction >= event.instruction;
  };
  const Event* next = search(wave, here + direction, direction, same);
  return next != nullptr ? next : search(wave, here + direction, direction, starts_again);
}

Selection next_wave(const Timeline& timeline, Selection selection, int direction) {
  const std::vector<int> waves = live_waves(timeline, selection.cursor);
  if (waves.empty()) return selection;
  const auto position = std::ranges::find(waves, selection.wave) - waves.begin();
  selection.wave = waves[std::clamp<std::int64_t>(position + direction, 0, std::ssize(waves) - 1)];
  return at_moment(timeline, selection, selection.cursor);
}

}  // namespace

const Event* event_at(const WaveTrace& wave, Cycle cycle) {
  if (wave.events.empty()) return nullptr;
  const Event& event = wave.events[nearest_event(wave, cycle)];
  return cycle >= event.attempt && cycle < std::max(event.end(), event.attempt + 1) ? &event : nullptr;
}

const Event* selected_event(const Recording& recording, const Selection& selection) {
  if (selection.wave == kNoWave) return nullptr;
  const WaveTrace& wave = recording.waves[selection.wave];
  if (event_at(wave, selection.cursor) == nullptr) return nullptr;
  // Instructions that take no time share their cycle with the next.
  for (std::int64_t i = nearest_event(wave, selection.cursor); i >= 0; --i) {
    if (wave.events[i].instruction == selection.instruction) return &wave.events[i];
    if (wave.events[i].attempt != selection.cursor || (i > 0 && wave.events[i - 1].attempt != selection.cursor)) break;
  }
  return nullptr;
}

Selection at_moment(const Timeline& timeline, Selection selection, Cycle cycle) {
  const TimeRange& span = timeline.span();
  selection.cursor = std::clamp(cycle, static_cast<Cycle>(span.begin), static_cast<Cycle>(span.end) - 1);
  const std::vector<int> waves = live_waves(timeline, selection.cursor);
  if (waves.empty()) return selection;
  if (std::ranges::find(waves, selection.wave) == waves.end()) selection.wave = waves.front();
  const WaveTrace& wave = timeline.recording().waves[selection.wave];
  selection.instruction = wave.events[nearest_event(wave, selection.cursor)].instruction;
  return selection;
}

Selection at_instruction(const Timeline& timeline, Selection selection, InstructionIndex instruction) {
  std::vector<int> waves = live_waves(timeline, selection.cursor);
  if (selection.wave != kNoWave) waves.insert(waves.begin(), selection.wave);
  for (const Track& track : timeline.tracks()) waves.insert(waves.end(), track.waves.begin(), track.waves.end());
  for (const int wave : waves) {
    const Event* event = nearest_execution(timeline.recording().waves[wave], instruction, selection.cursor);
    if (event != nullptr) return at_event(wave, *event);
  }
  selection.instruction = instruction;
  return selection;
}

Selection at_lds_access(const Timeline& timeline, const LdsProfile& lds, std::span<const TimingClass> timing,
                        Cycle cycle, Cycle tolerance) {
  Selection best = at_moment(timeline, {}, cycle);
  std::pair<int, Cycle> best_rank{-1, 0};
  for (const int index : live_waves(timeline, best.cursor)) {
    const WaveTrace& wave = timeline.recording().waves[index];
    for (std::int64_t i = nearest_event(wave, cycle - tolerance - timeline.longest_latency());
         i <= nearest_event(wave, cycle + tolerance); ++i) {
      const Event& event = wave.events[i];
      const Cycle distance =
          std::max({leaves_banks(event) - event.busy - cycle, cycle - leaves_banks(event), Cycle{0}});
      const std::pair rank{distance <= tolerance ? lds.lost_cycles(event) : 0, -distance};
      if (timing[event.instruction].unit != Unit::Lds || rank <= best_rank) continue;
      best = at_event(index, event);
      best_rank = rank;
    }
  }
  return best;
}

Selection counterpart(const Recording& from, const Recording& to, const Selection& selection) {
  const Event* event = selected_event(from, selection);
  if (event == nullptr) return selection;
  const std::vector<Event>& others = to.waves[selection.wave].events;
  const std::int64_t index = event - from.waves[selection.wave].events.data();
  return index < std::ssize(others) ? at_event(selection.wave, others[index]) : selection;
}

Selection stepped(const Timeline& timeline, const Selection& selection, Stride stride, int direction) {
  if (stride == Stride::Wave) return next_wave(timeline, selection, direction);
  if (stride == Stride::OneCycle || selection.wave == kNoWave) {
    return at_moment(timeline, selection, selection.cursor + direction);
  }
  const WaveTrace& wave = timeline.recording().waves[selection.wave];
  const Event* selected = selected_event(timeline.recording(), selection);
  const std::int64_t here = selected != nullptr ? selected - wave.events.data() : nearest_event(wave, selection.cursor);
  const Event* next = stride == Stride::Iteration
                          ? next_iteration(wave, here, direction)
                          : search(wave, here + direction, direction, [](const Event&) { return true; });
  return next != nullptr ? at_event(selection.wave, *next) : selection;
}

const Event* producer_of(const WaveTrace& wave, const Event& event, std::span<const TimingClass> timing) {
  const bool waited = timing[event.instruction].kind == TimingKind::WaitCount && event.link < wave.events.size();
  return waited ? &wave.events[event.link] : nullptr;
}

WaveStatus wave_status(const Timeline& timeline, std::span<const TimingClass> timing, int wave, Cycle cycle) {
  const WaveTrace& trace = timeline.recording().waves[wave];
  WaveStatus status{.event = event_at(trace, cycle)};
  if (status.event == nullptr) return status;
  status.stalled = cycle < status.event->issue();
  status.cause = status.stalled ? status.event->cause : cause_of_hold(timing[status.event->instruction].kind);
  if (status.stalled) status.waits_for = producer_of(trace, *status.event, timing);
  for (const Event* event = &trace.events[nearest_event(trace, cycle - timeline.longest_latency())];
       event <= status.event; ++event) {
    if (cycle < event->issue() || cycle >= event->issue() + event->latency) continue;
    const TimingClass& kind = timing[event->instruction];
    status.vmcnt += kind.unit == Unit::Vmem;
    status.lgkmcnt += kind.unit == Unit::Lds || kind.unit == Unit::Smem || kind.memory.flat;
    status.outstanding.push_back(event);
  }
  return status;
}

}  // namespace cdnasim::gui
