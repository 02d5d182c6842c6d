#pragma once

#include <cstdint>
#include <functional>

#include "model/machine/basics.h"

namespace cdnasim {

struct Progress {
  std::uint64_t workgroups_done = 0;
  std::uint64_t workgroups = 0;
  Cycle cycle = 0;
  std::int64_t wave_instructions = 0;
  double done = 0;  ///< The share of the whole run that is behind it, as far as can be told; 0 while it cannot.
};

/// Called often, from one thread at a time. Returning false stops the run with Cancelled.
using ProgressCallback = std::function<bool(const Progress&)>;

}  // namespace cdnasim
