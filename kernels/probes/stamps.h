// For probes whose earlier workgroups leave word for later ones, in a buffer that must start as zeros. Of the many
// workgroups, kReaders give one reading each.
#pragma once

#include "probe.h"

/// A multiple of every number of XCDs.
constexpr unsigned kReaders = 24;

__device__ inline unsigned load(const unsigned* stamp) {
  return __hip_atomic_load(stamp, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

__device__ inline void store(unsigned* stamp, unsigned value) {
  if (threadIdx.x == 0) __hip_atomic_store(stamp, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
