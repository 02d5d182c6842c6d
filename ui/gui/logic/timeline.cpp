#include "ui/gui/logic/timeline.h"

#include <algorithm>
#include <map>

namespace cdnasim::gui {
namespace {

// A column narrower than a bucket is drawn from its events, so this bounds the events that a picture reads.
constexpr std::size_t kEventsPerBucket = 128;
constexpr std::size_t kMaxBuckets = std::size_t{1} << 16;
constexpr double kAlwaysBlocksBelowCyclesPerColumn = 3;

/// Calls add(cell, overlap) for each of the first `cells` unit cells that [from, to) overlaps.
template <class Add>
void spread(double from, double to, std::size_t cells, const Add& add) {
  from = std::max(from, 0.0);
  to = std::min(to, static_cast<double>(cells));
  for (auto cell = static_cast<std::int64_t>(from); static_cast<double>(cell) < to; ++cell) {
    add(cell, std::min(to, static_cast<double>(cell + 1)) - std::max(from, static_cast<double>(cell)));
  }
}

}  // namespace

std::span<const Event> events_between(const WaveTrace& wave, double begin, double end) {
  const auto first = std::ranges::partition_point(wave.events, [&](const Event& e) { return e.end() <= begin; });
  return {first, std::partition_point(first, wave.events.end(), [&](const Event& e) { return e.attempt < end; })};
}

std::span<const int> waves_between(const Recording& recording, const Track& track, double begin, double end) {
  const auto first =
      std::ranges::partition_point(track.waves, [&](int wave) { return recording.waves[wave].end <= begin; });
  return {first,
          std::partition_point(first, track.waves.end(), [&](int wave) { return recording.waves[wave].begin < end; })};
}

template <class Visit>
void Timeline::visit_event(int track, int wave, std::uint32_t index, const Visit& visit) const {
  const Event& event = recording_->waves[wave].events[index];
  const Unit unit = timing_[event.instruction].unit;
  const auto block = [&](int on, Cycle begin, Cycle end, Activity activity) {
    if (end > begin) visit(on, Block{begin, end, wave, index, activity});
  };
  const Activity stall = event.cause == Cause::Issue ? Activity::OtherStall : activity_of(event.cause);
  block(track, event.attempt, event.issue(), stall);
  block(track, event.issue(), event.end(), activity_of(cause_of_hold(timing_[event.instruction].kind), unit));

  const int pipe = pipe_track_[tracks_[track].simd][static_cast<int>(unit)];
  if (pipe < 0) return;
  if (unit != Unit::Lds) return block(pipe, event.issue(), event.issue() + event.busy, activity_of(unit));

  const Cycle done = leaves_banks(event);
  const Cycle lost = std::min<Cycle>(lds_->lost_cycles(event), event.busy);
  block(pipe, done - event.busy, done - lost, Activity::Lds);
  block(pipe, done - lost, done, Activity::Conflict);
}

template <class Visit>
void Timeline::visit_blocks(const TimeRange& range, const Visit& visit) const {
  const auto visit_inside = [&](int track, const Block& block) {
    if (block.end > range.begin && block.begin < range.end) visit(track, block);
  };
  const double from = range.begin - static_cast<double>(reach_);
  for (int track = 0; track < std::ssize(tracks_); ++track) {
    for (const int index : waves_between(*recording_, tracks_[track], from, range.end)) {
      const WaveTrace& wave = recording_->waves[index];
      for (const Event& event : events_between(wave, from, range.end)) {
        visit_event(track, index, &event - wave.events.data(), visit_inside);
      }
    }
  }
}

Timeline::Timeline(const Recording& recording, CuId cu, std::span<const TimingClass> timing, const LdsProfile& lds)
    : recording_(&recording), cu_(cu), timing_(timing), lds_(&lds) {
  add_tracks();
  add_totals();
}

void Timeline::add_tracks() {
  std::array<std::map<int, std::vector<int>>, kSimdsPerCu> slots;
  std::array<bool, kUnits> used{};
  Cycle begin = kNever, end = 0;
  for (int index = 0; index < std::ssize(recording_->waves); ++index) {
    const WaveTrace& wave = recording_->waves[index];
    if (CuId{wave.xcd, wave.cu} != cu_ || wave.events.empty()) continue;
    slots[static_cast<unsigned>(wave.simd) % kSimdsPerCu][wave.slot].push_back(index);
    begin = std::min(begin, wave.begin);
    end = std::max(end, wave.truncated ? wave.events.back().end() : wave.end);
    events_ += wave.events.size();
    for (const Event& event : wave.events) {
      used[static_cast<int>(timing_[event.instruction].unit)] |= event.busy > 0;
      reach_ = std::max<Cycle>({reach_, event.latency, event.busy});
    }
  }
  begin = std::min(begin, end);
  span_ = {static_cast<double>(begin), std::max<double>(end, begin + TimeRange::kNarrowest)};

  for (auto& units : pipe_track_) units.fill(-1);
  const auto add_pipe = [&](Track::Kind kind, Unit unit, int simd) {
    if (!used[static_cast<int>(unit)]) return;
    for (int i = 0; i < kSimdsPerCu; ++i) {
      if (simd < 0 || simd == i) pipe_track_[i][static_cast<int>(unit)] = static_cast<int>(tracks_.size());
    }
    tracks_.push_back({kind, simd});
  };
  add_pipe(Track::Kind::Lds, Unit::Lds, -1);
  add_pipe(Track::Kind::Memory, Unit::Vmem, -1);
  for (int simd = 0; simd < kSimdsPerCu; ++simd) {
    if (slots[simd].empty()) continue;
    add_pipe(Track::Kind::Mfma, Unit::Mfma, simd);
    add_pipe(Track::Kind::Valu, Unit::Valu, simd);
    for (auto& [slot, waves] : slots[simd]) {
      std::ranges::sort(waves, {}, [&](int wave) { return recording_->waves[wave].begin; });
      tracks_.push_back({Track::Kind::Waves, simd, std::move(waves)});
    }
  }
}

void Timeline::add_totals() {
  const auto wanted = static_cast<Cycle>(std::clamp<std::size_t>(events_ / kEventsPerBucket, 1, kMaxBuckets));
  const auto first = static_cast<Cycle>(span_.begin), length = static_cast<Cycle>(span_.length());
  bucket_cycles_ = divide_up(length, wanted);
  totals_.assign(tracks_.size(), std::vector<Totals>(divide_up(length, bucket_cycles_) + 1));
  visit_blocks(span_, [&](int track, const Block& block) {
    const Cycle end = std::min(block.end - first, length);
    for (Cycle at = std::max<Cycle>(block.begin - first, 0); at < end;) {
      const Cycle next_bucket = at / bucket_cycles_ + 1, until = std::min(end, next_bucket * bucket_cycles_);
      totals_[track][next_bucket][static_cast<int>(block.activity)] += until - at;
      at = until;
    }
  });
  for (std::vector<Totals>& totals : totals_) {
    for (std::size_t bucket = 1; bucket < totals.size(); ++bucket) {
      for (int i = 0; i < kActivities; ++i) totals[bucket][i] += totals[bucket - 1][i];
    }
  }
}

int Timeline::wave_at(const Track& track, Cycle cycle) const {
  const auto waves = waves_between(*recording_, track, static_cast<double>(cycle), static_cast<double>(cycle + 1));
  return waves.empty() ? kNoWave : waves.front();
}

bool Timeline::blocks_fit(const TimeRange& range, int columns) const {
  if (range.length() <= columns * kAlwaysBlocksBelowCyclesPerColumn) return true;
  return std::ranges::all_of(tracks_, [&](const Track& track) {
    std::int64_t events = 0;
    for (const int wave : waves_between(*recording_, track, range.begin, range.end)) {
      events += std::ssize(events_between(recording_->waves[wave], range.begin, range.end));
      if (events > columns) return false;
    }
    return true;
  });
}

void Timeline::columns_from_totals(const TimeRange& range, std::vector<TrackPicture>& pictures) const {
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    const std::vector<Totals>& totals = totals_[track];
    std::vector<Mix>& columns = pictures[track].columns;
    const auto bucket_before = [&](std::size_t column) {
      const double cycle = range.at(static_cast<double>(column) / static_cast<double>(columns.size())) - span_.begin;
      return std::clamp<Cycle>(std::llround(cycle / static_cast<double>(bucket_cycles_)), 0, std::ssize(totals) - 1);
    };
    Cycle from = bucket_before(0);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const Cycle to = bucket_before(column + 1);
      const float per_cycle = 1.0F / static_cast<float>(std::max<Cycle>((to - from) * bucket_cycles_, 1));
      for (int i = 0; i < kActivities; ++i) {
        columns[column][i] = static_cast<float>(totals[to][i] - totals[from][i]) * per_cycle;
      }
      from = to;
    }
  }
}

std::vector<Mix> Timeline::overview(const TimeRange& range, int columns) const {
  std::vector<TrackPicture> pictures;
  prepare(range, columns, pictures, false);
  const auto slots = static_cast<float>(std::ranges::count(tracks_, Track::Kind::Waves, &Track::kind));
  std::vector<Mix> mean(columns, Mix{});
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    for (int column = 0; column < columns && tracks_[track].kind == Track::Kind::Waves; ++column) {
      for (int i = 0; i < kActivities; ++i) mean[column][i] += pictures[track].columns[column][i] / slots;
    }
  }
  return mean;
}

void Timeline::prepare(const TimeRange& range, int columns, std::vector<TrackPicture>& pictures,
                       bool allows_blocks) const {
  const double column_cycles = range.length() / columns;
  const bool coarse = column_cycles >= static_cast<double>(bucket_cycles_);
  const bool as_blocks = allows_blocks && !coarse && blocks_fit(range, columns);
  pictures.resize(tracks_.size());
  for (TrackPicture& picture : pictures) {
    picture.blocks.clear();
    picture.columns.assign(as_blocks ? 0 : columns, Mix{});
  }
  if (coarse) return columns_from_totals(range, pictures);
  if (as_blocks) {
    return visit_blocks(range, [&](int track, const Block& block) { pictures[track].blocks.push_back(block); });
  }
  const auto column_of = [&, per_cycle = 1 / column_cycles](Cycle cycle) {
    return (static_cast<double>(cycle) - range.begin) * per_cycle;
  };
  visit_blocks(range, [&](int track, const Block& block) {
    spread(column_of(block.begin), column_of(block.end), columns, [&](std::int64_t column, double overlap) {
      pictures[track].columns[column].of(block.activity) += static_cast<float>(overlap);
    });
  });
}

}  // namespace cdnasim::gui
