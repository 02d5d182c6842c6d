#pragma once

#include <algorithm>

#include "model/basics.h"

namespace cdnasim {

/// A resource that serves one request at a time, in the order of their arrival.
class Link {
 public:
  /// Takes it for `cycles`, and returns how long the request waits for its turn.
  Cycle occupy(Cycle arrival, double cycles) {
    const double start = std::max(free_, static_cast<double>(arrival));
    free_ = start + cycles;
    busy_ += cycles;
    return static_cast<Cycle>(start) - arrival;
  }

  double busy_cycles() const { return busy_; }

 private:
  double free_ = 0;
  double busy_ = 0;
};

}  // namespace cdnasim
