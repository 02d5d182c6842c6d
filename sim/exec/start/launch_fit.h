// Whether a launch suits a kernel, and what each of its workgroups takes.
#pragma once

#include "model/core/occupancy.h"
#include "sim/isa/program.h"
#include "sim/launch/launch.h"

namespace cdnasim {

inline int threads_of(const Launch& launch) {
  return static_cast<int>(launch.block[0] * launch.block[1] * launch.block[2]);
}

/// Throws InputError.
void check_suits(const Program& program, const Launch& launch);

WorkgroupResources resources_of(const Program& program, const Launch& launch);

/// For each lane.
std::uint32_t scratch_bytes_of(const KernelDescriptor& descriptor);

}  // namespace cdnasim
