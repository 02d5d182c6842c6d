#pragma once

#include <algorithm>
#include <vector>

#include "model/memory/scalar_cache.h"

namespace cdnasim {

/// The caches that two neighbouring CUs share.
struct SharedCaches {
  struct Load {
    Cycle* done;
    LineTouch first, last;
  };

  /// Takes the answers of the sync point at `now`. Call it before either CU runs on and asks for the same lines again.
  void collect(Cycle now) {
    scalar.collect();
    instruction.collect();
    std::erase_if(waiting, [&](const Load& load) {
      *load.done = std::max({scalar.arrival(load.first), scalar.arrival(load.last), now});
      return *load.done != kNever;
    });
  }

  ScalarCache scalar;
  ScalarCache instruction;
  std::vector<Load> waiting;  ///< Scalar loads whose time a later sync point gives.
};

}  // namespace cdnasim
