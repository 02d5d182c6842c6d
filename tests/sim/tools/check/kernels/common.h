// Every kernel here is correct when BUG is 0, and takes the same launch: kGroups workgroups of 256 threads.
// BUG = 1, 2 or 3 breaks those that mention it, each in one place. kernels_test.cpp says what must then be found.
#pragma once

#include <hip/hip_runtime.h>

constexpr unsigned kGroups = 6, kThreads = 256, kAll = kGroups * kThreads;

// `in` and `ids` hold kAll random values, `out` 4 * kAll zeros and `work` as many, and n is a little less than kAll.
#define KERNEL(name)                                     \
  extern "C" __global__ void __launch_bounds__(kThreads) \
      name(const float* in, const unsigned* ids, float* out, unsigned* work, unsigned n)

#define T __builtin_amdgcn_workitem_id_x()
#define B __builtin_amdgcn_workgroup_id_x()
#define G (B * kThreads + T)

#define AGENT __HIP_MEMORY_SCOPE_AGENT
#define GROUP __HIP_MEMORY_SCOPE_WORKGROUP

__device__ inline void barrier_unless(bool dropped) {
  if (!dropped) __syncthreads();
}

__device__ inline float wave_sum(float value) {
  for (int distance = 32; distance > 0; distance /= 2) value += __shfl_xor(value, distance);
  return value;
}

__device__ inline float group_sum(float value) {
  __shared__ float parts[4];
  value = wave_sum(value);
  __syncthreads();
  if (T % 64 == 0) parts[T / 64] = value;
  __syncthreads();
  return parts[0] + parts[1] + parts[2] + parts[3];
}
