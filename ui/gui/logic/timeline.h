// One CU's recording, indexed so that a picture of any range costs about as much as its width.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/result/recording.h"
#include "ui/gui/logic/activity.h"
#include "ui/gui/logic/lds_profile.h"
#include "ui/gui/logic/time_range.h"

namespace cdnasim::gui {

inline constexpr int kNoWave = -1;

/// A row of the timeline: a pipe, or a wave slot with the waves that used it.
struct Track {
  enum class Kind : std::uint8_t { Lds, Memory, Mfma, Valu, Waves };

  Kind kind = Kind::Waves;
  int simd = -1;           ///< -1 for the pipes that the whole CU shares.
  std::vector<int> waves;  ///< In Recording::waves, in order of time.

  /// Of a pipe.
  Unit unit() const { return std::array{Unit::Lds, Unit::Vmem, Unit::Mfma, Unit::Valu}[static_cast<int>(kind)]; }
};

/// Those that overlap the cycles from `begin` to `end`.
std::span<const Event> events_between(const WaveTrace& wave, double begin, double end);
std::span<const int> waves_between(const Recording& recording, const Track& track, double begin, double end);

/// A part of one event.
struct Block {
  Cycle begin = 0, end = 0;
  int wave = 0;
  std::uint32_t event = 0;
  Activity activity = Activity::Scalar;
};

/// What one track shows: its blocks where they are wide enough to see, or else each column's shares of its time.
struct TrackPicture {
  std::vector<Block> blocks;
  std::vector<Mix> columns;
};

class Timeline {
 public:
  /// Keeps a reference to each argument.
  Timeline(const Recording& recording, CuId cu, std::span<const TimingClass> timing, const LdsProfile& lds);

  CuId cu() const { return cu_; }
  const Recording& recording() const { return *recording_; }
  const std::vector<Track>& tracks() const { return tracks_; }
  const TimeRange& span() const { return span_; }
  const TimingClass& timing_of(const Event& event) const { return timing_[event.instruction]; }

  /// No load or store stays outstanding for longer.
  Cycle longest_latency() const { return reach_; }

  /// The wave that holds the slot at that cycle, or kNoWave.
  int wave_at(const Track& track, Cycle cycle) const;

  /// Fills one picture for each track.
  void prepare(const TimeRange& range, int columns, std::vector<TrackPicture>& pictures,
               bool allows_blocks = true) const;

  /// Each column's shares of the time of all wave slots.
  std::vector<Mix> overview(const TimeRange& range, int columns) const;

 private:
  using Totals = std::array<std::uint32_t, kActivities>;  // They may wrap, since only differences are used.

  void add_tracks();
  void add_totals();
  bool blocks_fit(const TimeRange& range, int columns) const;
  void columns_from_totals(const TimeRange& range, std::vector<TrackPicture>& pictures) const;

  /// Calls visit(track, block) for each block that overlaps the range.
  template <class Visit>
  void visit_blocks(const TimeRange& range, const Visit& visit) const;
  template <class Visit>
  void visit_event(int track, int wave, std::uint32_t index, const Visit& visit) const;

  const Recording* recording_;
  CuId cu_;
  std::span<const TimingClass> timing_;
  const LdsProfile* lds_;

  std::vector<Track> tracks_;
  std::array<std::array<int, kUnits>, kSimdsPerCu> pipe_track_{};  // -1 for a unit without a track.
  TimeRange span_;
  Cycle reach_ = 0;
  std::size_t events_ = 0;

  Cycle bucket_cycles_ = 1;
  std::vector<std::vector<Totals>> totals_;  // For each track, its cycles before each bucket.
};

}  // namespace cdnasim::gui
