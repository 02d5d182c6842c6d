#pragma once

#include <algorithm>

#include "model/machine/basics.h"

namespace cdnasim {

/// An untimed request changes tags and counts as a timed one does, but nothing waits for it.
enum class Timed : bool { No, Yes };

/// A link or a channel, which works off its requests in the order of their arrival.
///
/// A memory channel reaches its full rate only with a deep queue, from which it can keep all its banks busy. With
/// `backlog` cycles of work queued, it runs at backlog / (backlog + depth) of that rate, as a closed network of equal
/// servers does. At a load of u, a request therefore waits depth * u / (1 - u). A link has no depth.
class Link {
 public:
  /// Queues `cycles` of work, and returns how long the request waits for its turn.
  template <Timed kTimed>
  double occupy(Cycle arrival, double cycles, double depth = 0) {
    busy_ += cycles;
    if constexpr (kTimed == Timed::No) return 0;
    const auto elapsed = static_cast<double>(std::max<Cycle>(arrival - updated_, 0));
    updated_ = std::max(updated_, arrival);
    const double wait = elapsed < backlog_ + depth ? backlog_ - elapsed * backlog_ / (backlog_ + depth) : 0;
    backlog_ = wait + cycles;
    return wait;
  }

  double busy_cycles() const { return busy_; }

 private:
  Cycle updated_ = 0;
  double backlog_ = 0;
  double busy_ = 0;
};

}  // namespace cdnasim
