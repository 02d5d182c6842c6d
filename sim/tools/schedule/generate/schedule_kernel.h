// Expands a schedule into an ordinary, complete GEMM in assembly.
#pragma once

#include <map>
#include <string>

#include "sim/launch/launch.h"
#include "sim/tools/schedule/generate/phases.h"
#include "sim/tools/schedule/generate/tile_mapping.h"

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

/// Of A and B, and of C.
ElementType input_type(const LoopShape& shape);
ElementType result_type(const LoopShape& shape);

struct Expansion {
  TileMapping mapping;
  int loop_only = 0;  ///< If set, the kernel ends after this many iterations of the loop, which is enough to time it.
  int every = 1;      ///< Its workgroup i stands for workgroup `every` times i of the product.
};

/// The kernel takes pointers to A, B and C, which are column-major as in BLAS, and one workgroup of 256 threads for
/// each tile of C. Throws InputError.
ScheduleKernel expand_schedule(const Schedule& schedule, const GemmShape& product, const Expansion& expansion = {});

}  // namespace cdnasim
