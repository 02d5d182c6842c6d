#pragma once

#include <cstdint>

#include "sim/isa/progress.h"
#include "sim/isa/wave_source.h"
#include "sim/result/result.h"

namespace cdnasim {

struct Machine;

struct EngineOptions {
  int threads = 0;                             ///< 0: one for each core. Results do not depend on it.
  std::int64_t max_instructions = 10'000'000;  ///< For each wave.
  bool allow_sampling = true;                  ///< For time_launch; the engine itself times all that it is given.

  /// Runs only the first this many workgroups, or all if 0. With 1, a quick look at one CU.
  std::uint64_t first_workgroups = 0;
  RecordOptions record;
  ProgressCallback progress;

  /// The cost of timing a launch is the sum of its wave instructions, its cache lines and a share of its waves'
  /// cycles. This much takes a few seconds; below it, sampling saves too little.
  double least_sampled_cost = 30e6;
};

/// Times every wave of `source` on `machine`, from cold caches. Leaves Result::program, gpu_argument, settings and what
/// analysis adds to the caller. Throws InputError if a workgroup does not fit a CU, and KernelFault if the kernel
/// cannot finish.
Result run_engine(const Machine& machine, WaveSource& source, const EngineOptions& options = {});

}  // namespace cdnasim
