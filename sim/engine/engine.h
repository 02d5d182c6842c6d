#pragma once

#include "sim/engine/options.h"
#include "sim/isa/wave_source.h"
#include "sim/result/result.h"

namespace cdnasim {

struct Machine;

/// Times every wave of `source` on `machine`, from cold caches. Leaves Result::program, gpu_argument, settings and what
/// analysis adds to the caller. Throws InputError if a workgroup does not fit a CU, and KernelFault if the kernel
/// cannot finish.
Result run_engine(const Machine& machine, WaveSource& source, const EngineOptions& options = {});

}  // namespace cdnasim
