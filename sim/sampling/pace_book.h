// The paces that a launch has shown so far: one for each kind of work, such as its main loop or its first, cold round.
#pragma once

#include <vector>

#include "sim/sampling/pace.h"

namespace cdnasim {

class PaceBook {
 public:
  struct Match {
    const Pace* pace = nullptr;  ///< Good until the next call of add.
    double distance = 0;
  };

  /// Starts from all that has run so far, which gives a first period but no pace of any one kind of work.
  PaceBook(const LaunchContext& launch, const Interval& so_far);

  /// The pace that is most like `work`. Null while no interval has been added.
  Match nearest(const Interval& work) const;

  /// How many more L2 misses `work` has than the same instructions have had at their best.
  double lost_hits(const Interval& work) const;

  /// Joins a timed interval to the pace that it is like, in which older intervals then count less; or starts a new one.
  /// Returns that pace.
  const Pace& add(const Interval& timed);

  /// Of all the recent intervals together.
  const Pace& overall() const { return overall_; }

 private:
  const LaunchContext* launch_;
  Pace overall_;
  std::vector<Pace> paces_;  ///< The latest to be added to comes last.
};

}  // namespace cdnasim
