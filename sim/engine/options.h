#pragma once

#include <cstdint>

#include "sim/isa/progress.h"
#include "sim/result/recording.h"

namespace cdnasim {

struct EngineOptions {
  int threads = 0;                             ///< 0: one for each core. Results do not depend on it.
  std::int64_t max_instructions = 10'000'000;  ///< For each wave.
  bool allow_sampling = true;                  ///< A large launch may be timed only in part.

  /// Times every instruction, one cycle after another, with none of the shortcuts that make the engine fast. The result
  /// is that of `allow_sampling = false`, several times later.
  bool reference = false;

  /// Runs only the first this many workgroups, or all if 0. With 1, a quick look at one CU.
  std::uint64_t first_workgroups = 0;
  RecordOptions record;
  ProgressCallback progress;

  /// The cost of timing a launch is the sum of its wave instructions, its cache lines and a share of its waves'
  /// cycles. This much takes a few seconds; below it, sampling saves too little.
  double least_sampled_cost = 30e6;
};

}  // namespace cdnasim
