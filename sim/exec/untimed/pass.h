// The untimed pass: executes every workgroup of a launch, on all cores, with no model of time or of the caches.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/isa/progress.h"
#include "sim/isa/wave_source.h"
#include "sim/result/untimed_result.h"

namespace cdnasim {

struct Machine;

struct UntimedOptions {
  int threads = 0;                             ///< 0: one for each core. Results do not depend on it.
  std::int64_t max_instructions = 10'000'000;  ///< For each wave.
  std::uint64_t first_workgroups = 0;          ///< Runs only this many, or all if 0.

  /// Runs this workgroup alone, and only up to the first instruction that depends on timing.
  std::optional<std::uint64_t> only_workgroup;
  ProgressCallback progress;
};

/// A workgroup must fit a CU. Throws KernelFault, and Cancelled. Leaves the findings to the caller.
UntimedResult run_untimed_pass(const Machine& machine, WaveSource& source, const UntimedOptions& options = {});

}  // namespace cdnasim
