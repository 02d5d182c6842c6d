// How fast the device was going in a timed interval, as a way to put a time on work that is not timed.
//
// A step's effort is the mean number of cycles that a wave spent on it. The device gets through effort at a steady
// rate, about one for each resident wave in a cycle, for as long as the work stays alike.
#pragma once

#include <optional>

#include "sim/sampling/interval.h"

namespace cdnasim {

class Pace {
 public:
  Pace(const LaunchContext& launch, Interval timed);

  /// Takes the stalls of the steps that its own interval does not hold from `other`.
  void fill_in(const Pace& other);

  const Interval& timed() const { return timed_; }
  const Numbers& efforts() const { return efforts_; }  ///< By step.
  bool has_timed(std::size_t step) const { return spent_[step] > 0; }

  /// Of each XCD.
  Numbers effort_per_cycle() const;

  /// After how many cycles a wave, or the next in its slot, comes to this step again.
  double recurrence(std::size_t step) const;

  /// The recurrence that half the time is spent within: a turn of the hot loop, or the life of a short wave.
  double period() const;

  /// How long `work` takes at this pace.
  double cycles_of(const Interval& work) const;

  /// The stalls of `work` at this pace, by step and cause.
  Numbers stalls_of(const Interval& work) const;

  /// By level: how many more misses `work` has than it would at this pace's hit rates.
  Numbers extra_misses(const Interval& work) const;

  bool has_mix_of(const Interval& work) const;

  /// The part of `distance` that is about the L1 and L2, whose hit rates depend on how waves interleave.
  double interleaving_distance(const Interval& work) const;

  /// How unlike the timed interval `work` is, in its occupancy, its mix of instructions, its load on each resource and
  /// its hit rates. Up to 1, this pace holds for it.
  double distance(const Interval& work) const;

 private:
  double busiest(const Interval& work, int resource) const;

  Interval timed_;
  Numbers stalls_;  ///< Of one execution, by step and cause.
  Numbers efforts_;
  Numbers spent_;  ///< In the timed interval, by step.
  double total_spent_;
};

}  // namespace cdnasim
