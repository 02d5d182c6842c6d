// The launch of a GEMM that TensileLite generated, from the size of the product alone.
#pragma once

#include <string>
#include <vector>

#include "sim/run/run.h"
#include "sim/tools/grid/gemm_shape.h"

namespace cdnasim {

struct GemmArgument {
  std::string value;  ///< As --arg takes it.
  std::string comment;
};

/// D = op(A) op(B) for one batch of packed, column-major matrices, with no bias, scaling or activation.
struct GemmLaunch {
  Dimensions grid{};
  Dimensions block{};
  std::vector<GemmArgument> arguments;
};

/// Throws InputError unless the kernel has TensileLite's name and arguments.
GemmLaunch gemm_launch(const Program& program, const GemmShape& product);

/// `request` with that grid, block and arguments.
Request with_gemm_launch(Request request, const GemmShape& product);

}  // namespace cdnasim
