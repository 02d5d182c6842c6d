// Decides, as a launch runs, which intervals to time and which to fast-forward, and puts a time on the latter.
//
// It times intervals until two in a row agree, and then fast-forwards for as long as the work stays like them. The
// next timed interval checks the pace: the better that has held, the longer the next fast-forward may be.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "sim/exec/untimed/code.h"
#include "sim/sampling/forecast.h"
#include "sim/sampling/pace_book.h"
#include "sim/sampling/speeds.h"

namespace cdnasim {

class Sampler {
 public:
  Sampler(LaunchContext& launch, Device& device, const Forecast& forecast);

  /// Throws SamplingFailed, as does finish.
  void at_meeting();

  /// Once the device has run: gives it the time and the stalls of all that was skipped.
  void finish();

  /// Says in the gathered result how it was sampled, if it was.
  void describe(Result& result) const;

 private:
  enum class Phase : std::uint8_t { Waiting, Settling, Timing, Off };

  double cost() const;
  void add_cost_of_waiting();
  double expected_cost() const;
  bool depends_on_timing(const Interval& interval) const;
  bool hit_rates_are_off(const Interval& so_far, double share) const;
  double uncertainty() const { return std::sqrt(variance_) + doubtful_cycles_; }
  void give_up();
  void begin_interval();
  void end_interval();
  void fast_forward(const Pace& pace, const Interval& timed, int most_chunks);
  void price_skipped();

  LaunchContext* launch_;
  Device* device_;
  const Forecast* forecast_;
  std::optional<UntimedCode> code_;

  Phase phase_ = Phase::Waiting;
  Cycle phase_end_ = 0;
  double stretch_ = 1;  ///< Of intervals, which grow while they disagree.
  int most_chunks_ = 0;
  int agreements_ = 0, agreements_wanted_ = 2;  ///< Timed intervals in a row that went at a known pace.

  double cost_of_waiting_ = 0;
  Cycle waited_until_ = 0;

  Interval mark_;  ///< The counts at the start of the current interval.
  double cost_at_mark_ = 0;
  std::optional<Census> census_;  ///< Likewise.
  std::optional<PaceBook> book_;
  Speeds speeds_;

  /// A part of the last fast-forward, and what the paces before it said of it.
  struct Chunk {
    Interval work;
    double cycles = 0, distance = 0;
  };
  std::vector<Chunk> chunks_;

  double skipped_cycles_ = 0;
  Numbers skipped_stalls_;
  Numbers extra_misses_ = Numbers(Interval::Levels);
  double variance_ = 0, doubtful_cycles_ = 0;
  double provisional_cycles_ = 0;
};

}  // namespace cdnasim
