#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>

#include "sim/isa/wave_source.h"
#include "sim/result/result.h"

namespace cdnasim {

struct Machine;

struct Progress {
  std::uint64_t workgroups_done = 0;
  std::uint64_t workgroups = 0;
  Cycle cycle = 0;
  std::int64_t wave_instructions = 0;
  double done = 0;  ///< The share of the whole run that is behind it, as far as can be told; 0 while it cannot.
};

/// Called often, from one thread at a time. Returning false stops the run with Cancelled.
using ProgressCallback = std::function<bool(const Progress&)>;

struct EngineOptions {
  int threads = 0;                             ///< 0: one for each core. Results do not depend on it.
  std::int64_t max_instructions = 10'000'000;  ///< For each wave.
  bool allow_sampling = true;

  /// Runs only the first this many workgroups, or all if 0. With 1, a quick look at one CU.
  std::uint64_t first_workgroups = 0;
  RecordOptions record;
  ProgressCallback progress;

  /// Makes another source of the same launch, not yet started. Without it nothing is sampled and caches start cold.
  std::function<std::unique_ptr<WaveSource>()> fresh_source;
};

/// The workgroups turned out to depend on each other. Run again, with a new source and no sampling.
struct SamplingFailed : std::exception {};

/// Times every wave of `source` on `machine`. Leaves Result::program, gpu_argument, settings and what analysis adds
/// to the caller. Throws InputError if a workgroup does not fit a CU, and KernelFault if the kernel cannot finish.
Result run_engine(const Machine& machine, WaveSource& source, const EngineOptions& options = {});

}  // namespace cdnasim
