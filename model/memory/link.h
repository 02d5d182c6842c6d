#pragma once

#include <algorithm>

#include "model/machine/basics.h"

namespace cdnasim {

/// An untimed request changes tags and counts as a timed one does, but nothing waits for it.
enum class Timed : bool { No, Yes };

/// A resource that serves one request at a time, in the order of their arrival.
class Link {
 public:
  /// Takes it for `cycles`, and returns how long the request waits for its turn.
  template <Timed kTimed>
  Cycle occupy(Cycle arrival, double cycles) {
    busy_ += cycles;
    if constexpr (kTimed == Timed::No) return 0;
    const double start = std::max(free_, static_cast<double>(arrival));
    free_ = start + cycles;
    return static_cast<Cycle>(start) - arrival;
  }

  double busy_cycles() const { return busy_; }

 private:
  double free_ = 0;
  double busy_ = 0;
};

}  // namespace cdnasim
