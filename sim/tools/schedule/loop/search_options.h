#pragma once

#include <cstdint>
#include <functional>

namespace cdnasim {

struct OptimizeOptions {
  std::uint64_t seed = 1;
  int candidates = 2000;  ///< How many are timed. With the seed, this alone decides the result.

  /// Called from one thread. Returning false ends the search with the best so far.
  std::function<bool(int timed, double best_score)> progress;
};

}  // namespace cdnasim
