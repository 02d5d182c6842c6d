// The families of memory instructions. Each function returns an empty Operation for what it has no semantics for.
#pragma once

#include "sim/exec/wave/wave.h"

namespace cdnasim {

/// ds_* that use the memory of the LDS.
Operation bind_lds(const Instruction& instruction, DataUse use);

/// ds_swizzle, ds_permute and ds_bpermute, which use only its crossbar.
bool is_lane_exchange(const Instruction& instruction);
Operation bind_lds_permute(const Instruction& instruction, bool computes);

/// global_*, flat_* and scratch_*.
Operation bind_flat_memory(const Instruction& instruction, DataUse use);

/// buffer_* and tbuffer_*.
Operation bind_buffer_memory(const Instruction& instruction, DataUse use);

/// What s_memtime and s_memrealtime count.
struct DeviceClock {
  double mhz = 1;
  double start_us = 0;
};

Operation bind_scalar_memory(const Instruction& instruction, DataUse use, DeviceClock clock);

}  // namespace cdnasim
