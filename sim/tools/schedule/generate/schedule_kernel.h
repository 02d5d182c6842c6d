// Expands a schedule into an ordinary, complete GEMM in assembly.
#pragma once

#include <map>
#include <string>

#include "sim/tools/schedule/generate/phases.h"

namespace cdnasim {

struct StepOrigin {
  Phase phase = Phase::Loop;
  int path = 0;
  Step step;
};

struct ScheduleKernel {
  std::string assembly;
  std::map<int, StepOrigin> origins;  ///< By line, from 1.
};

/// The kernel takes pointers to A, B and C, which are column-major as in BLAS, and one workgroup of 256 threads for
/// each tile of C. With `loop_only` it ends after that many iterations of the loop, which is enough to time it.
/// Throws InputError.
ScheduleKernel expand_schedule(const Schedule& schedule, const GemmShape& product, int loop_only = 0);

}  // namespace cdnasim
