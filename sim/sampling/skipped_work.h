// The account of all that a launch has fast-forwarded: its time, its stalls, and how far they can be trusted.
#pragma once

#include <vector>

#include "sim/sampling/pace_book.h"

namespace cdnasim {

/// A part of a fast-forward, about as long as a timed interval, and what the paces known at the time said of it.
struct Chunk {
  Chunk(Interval done, const PaceBook& book);

  /// By how many cycles `cycles` may be off because no pace is quite like the work.
  double doubt() const;

  Interval work;
  bool can_drift = false;      ///< Its workgroups are long-lived.
  const Pace* pace = nullptr;  ///< Null if the chunk is empty. Good until the book changes.
  double cycles = 0;
  double distance = 0;
};

class SkippedWork {
 public:
  explicit SkippedWork(const LaunchContext& launch);

  /// Enters the chunks of one fast-forward, each at the pace that it is most like now that the interval after them is
  /// in the book too.
  void add(std::vector<Chunk> chunks, const PaceBook& book);

  double cycles() const { return cycles_; }
  double doubt() const { return doubt_; }

  /// In cycles.
  double uncertainty() const;

  /// Whether workgroups have drifted so far apart that the rest of the launch would start from a wrong state; or
  /// would have, with `times` the hits that they have lost.
  bool has_drifted(double times = 1) const;

  /// Whether the errors so far are too large for a launch of `times` the lookups of `so_far` and the cycles `elapsed`.
  bool is_unsound(const Interval& so_far, double elapsed, double times) const;

  /// Gives the device's tally the stalls of the skipped instructions.
  void add_stalls(Device& device) const;

 private:
  double stall(std::size_t step, Cause cause) const { return stalls_[step * kCauses + static_cast<int>(cause)]; }

  std::size_t instructions_;
  double cycles_ = 0, effort_ = 0;
  Numbers stalls_;                                    ///< By step and cause.
  Numbers extra_misses_ = Numbers(Interval::Levels);  ///< Untimed waves interleave a little differently.
  double variance_ = 0;                               ///< From how far the paces moved across each fast-forward.
  double doubt_ = 0;
  double l2_reads_ = 0, drift_misses_ = 0;
};

}  // namespace cdnasim
