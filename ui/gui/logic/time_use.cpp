#include "ui/gui/logic/time_use.h"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "sim/analysis/wording.h"
#include "sim/support/ranking.h"

namespace cdnasim::gui {
namespace {

constexpr std::size_t kMostEventsSearched = 40'000;  // For one gap, which has to be found within a frame.
constexpr Cycle kFirstSearchRadius = 64;

Cycle overlap_of(Cycle begin, Cycle end, Cycle from, Cycle to) {
  return std::max<Cycle>(std::min(end, to) - std::max(begin, from), 0);
}

class UseSum {
 public:
  explicit UseSum(const Timeline& timeline) : timeline_(timeline) {}

  void add(int wave, Cycle from, Cycle to) {
    const WaveTrace& trace = timeline_.recording().waves[wave];
    use_.causes.of(Cause::Start) += overlap_of(trace.begin, trace.events.front().attempt, from, to);
    for (const Event& event : events_between(trace, static_cast<double>(from), static_cast<double>(to))) {
      TimeUse::Line& line = lines_[event.instruction];
      line.issued += event.issue() >= from && event.issue() < to;
      line.cycles.of(event.cause) += overlap_of(event.attempt, event.issue(), from, to);
      line.cycles.of(cause_of_hold(timeline_.timing_of(event).kind)) +=
          overlap_of(event.issue(), event.end(), from, to);
    }
  }

  TimeUse finish() {
    for (auto& [instruction, line] : lines_) {
      line.instruction = instruction;
      use_.causes += line.cycles;
      use_.lines.push_back(line);
    }
    rank_by(use_.lines, [](const TimeUse::Line& line) { return std::pair(line.cycles.total(), ~line.instruction); });
    return std::move(use_);
  }

 private:
  const Timeline& timeline_;
  TimeUse use_;
  std::unordered_map<InstructionIndex, TimeUse::Line> lines_;
};

TimeUse use_of_wave(const Timeline& timeline, int wave, Cycle from, Cycle to) {
  UseSum sum(timeline);
  sum.add(wave, from, to);
  return sum.finish();
}

/// When its turn on its pipe begins, as the timeline draws it.
Cycle enters_pipe(const Event& event, Unit unit) {
  return unit == Unit::Lds ? leaves_banks(event) - event.busy : event.issue();
}

/// Calls visit(wave, event) for each event that may be on the pipe between two cycles. Returns how many it read.
template <class Visit>
std::size_t visit_pipe(const Timeline& timeline, const Track& pipe, Cycle from, Cycle to, const Visit& visit) {
  const auto begin = static_cast<double>(from - timeline.longest_latency()), end = static_cast<double>(to);
  std::size_t read = 0;
  for (const Track& track : timeline.tracks()) {
    if (pipe.simd >= 0 && track.simd != pipe.simd) continue;
    for (const int wave : waves_between(timeline.recording(), track, begin, end)) {
      for (const Event& event : events_between(timeline.recording().waves[wave], begin, end)) {
        ++read;
        if (event.busy > 0 && timeline.timing_of(event).unit == pipe.unit()) visit(wave, event);
      }
    }
  }
  return read;
}

/// The barrier of `wave` that is let go nearest to `cycle`, or null.
const Event* barrier_near(const Timeline& timeline, const WaveTrace& wave, Cycle cycle) {
  constexpr double kSkew = 64;  // Waves leave a barrier within a few cycles of each other.
  const Event* nearest = nullptr;
  for (const Event& event : events_between(wave, cycle - kSkew, cycle + kSkew)) {
    if (timeline.timing_of(event).kind != TimingKind::Barrier || event.attempt > cycle) continue;
    if (nearest == nullptr || std::abs(event.issue() - cycle) < std::abs(nearest->issue() - cycle)) nearest = &event;
  }
  return nearest;
}

}  // namespace

RangeUse range_use(const Timeline& timeline, const TimeRange& range) {
  const auto from = static_cast<Cycle>(range.begin), to = static_cast<Cycle>(range.end);
  RangeUse use;
  UseSum sum(timeline);
  for (const Track& track : timeline.tracks()) {
    for (const int wave : waves_between(timeline.recording(), track, range.begin, range.end)) sum.add(wave, from, to);
    if (track.kind == Track::Kind::Waves) continue;
    Cycle busy = 0;
    visit_pipe(timeline, track, from, to, [&](int /*wave*/, const Event& event) {
      const Cycle enters = enters_pipe(event, track.unit());
      busy += overlap_of(enters, enters + event.busy, from, to);
    });
    const auto pipes = static_cast<double>(std::ranges::count(timeline.tracks(), track.kind, &Track::kind));
    use.busy[static_cast<int>(track.unit())] += std::min(share(busy, range.length()), 1.0) / pipes;
  }
  use.waves = sum.finish();
  return use;
}

std::optional<PipeGap> pipe_gap(const Timeline& timeline, const Track& pipe, Cycle cycle) {
  const auto first = static_cast<Cycle>(timeline.span().begin), last = static_cast<Cycle>(timeline.span().end);
  PipeGap gap;
  for (Cycle radius = kFirstSearchRadius;; radius *= 4) {
    const Cycle from = std::max(cycle - radius, first), to = std::min(cycle + radius, last);
    gap = {.begin = from, .end = to};
    bool busy = false;
    const std::size_t read = visit_pipe(timeline, pipe, from, to, [&](int wave, const Event& event) {
      const Cycle enters = enters_pipe(event, pipe.unit()), leaves = enters + event.busy;
      busy |= enters <= cycle && cycle < leaves;
      if (leaves <= cycle) gap.begin = std::max(gap.begin, leaves);
      if (enters <= cycle || enters >= gap.end) return;
      gap.end = enters;
      gap.next = &event;
      gap.wave = wave;
    });
    if (busy) return std::nullopt;
    gap.longer = (gap.begin == from && from > first) || (gap.next == nullptr && to < last);
    if (!gap.longer || read > kMostEventsSearched) break;
  }
  if (gap.next == nullptr) return gap;
  // LDS is drawn late by the time that data takes to return.
  const Cycle length = gap.end - gap.begin, issue = gap.next->issue();
  gap.use = use_of_wave(timeline, gap.wave, issue - length, issue);
  gap.use.causes.of(Cause::Start) += length - gap.use.causes.total();
  return gap;
}

std::optional<LastArrival> last_arrival(const Timeline& timeline, int wave, const Event& event) {
  if (timeline.timing_of(event).kind != TimingKind::Barrier) return std::nullopt;
  const std::vector<WaveTrace>& waves = timeline.recording().waves;
  LastArrival last{wave, &event};
  Cycle first = event.attempt;
  for (const Track& track : timeline.tracks()) {
    const int other = timeline.wave_at(track, event.issue());
    if (other == kNoWave || waves[other].workgroup != waves[wave].workgroup) continue;
    const Event* arrival = barrier_near(timeline, waves[other], event.issue());
    if (arrival == nullptr) continue;
    first = std::min(first, arrival->attempt);
    if (std::pair(arrival->attempt, other) > std::pair(last.event->attempt, last.wave)) last = {other, arrival};
  }
  last.after_first = last.event->attempt - first;
  last.use = use_of_wave(timeline, last.wave, first, last.event->attempt);
  return last;
}

}  // namespace cdnasim::gui
