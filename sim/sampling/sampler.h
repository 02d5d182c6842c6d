// Decides, as a launch runs, which intervals to time and which to fast-forward.
//
// It times intervals until they go at a pace that it knows, and then fast-forwards for as long as the work stays like
// something that was timed. The next timed interval checks the pace: the better that has held, the longer the next
// fast-forward may be.
#pragma once

#include <optional>
#include <vector>

#include "sim/exec/untimed/code.h"
#include "sim/sampling/forecast.h"
#include "sim/sampling/skipped_work.h"
#include "sim/sampling/speeds.h"

namespace cdnasim {

class Sampler {
 public:
  Sampler(LaunchContext& launch, Device& device, const Forecast& forecast);

  /// Throws SamplingFailed, as does finish.
  void at_sync();

  /// Once the device has run: gives it the time and the stalls of all that was skipped.
  void finish();

  /// Says in the gathered result how it was sampled, if it was.
  void describe(Result& result) const;

 private:
  enum class Phase : std::uint8_t { Waiting, Settling, Timing, Off };

  double cost() const;
  void add_cost_of_waiting();
  double expected_cost() const;
  bool is_worth_sampling() const;
  bool depends_on_timing(const Interval& interval) const;
  void give_up();
  void begin_interval();
  void end_interval();
  bool judge(const Interval& timed, double share);
  void fast_forward(const Pace& pace, const Interval& timed, int most_chunks);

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

  // At the start of the current interval.
  Interval mark_;
  double cost_at_mark_ = 0;
  std::optional<Census> census_;

  std::optional<PaceBook> book_;
  Speeds speeds_;
  std::vector<Chunk> chunks_;  ///< Of the last fast-forward, until the interval after it has been timed.
  SkippedWork skipped_;
  Cycle provisional_cycles_ = 0;  ///< What the device was told as it ran.
};

}  // namespace cdnasim
