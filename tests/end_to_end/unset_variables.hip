#include <hip/hip_runtime.h>

__constant__ float weights[16];  // A comment with = in it is no initialiser.
__constant__ float given[2] = {1, 2}, zeros[2] = {0, 0};
__device__ int zero{0}, counter, flag;
__device__ const float* table;
namespace tuning {
__device__ float scale;
}

extern "C" __global__ void reads_unset(float* out) { out[threadIdx.x] = weights[threadIdx.x % 16] * tuning::scale; }

extern "C" __global__ void reads_set(float* out) {
  if (blockIdx.x == 1) flag = 1;
  out[threadIdx.x] = given[threadIdx.x % 2] + zeros[threadIdx.x % 2] + zero + flag + atomicAdd(&counter, 1);
  if (blockIdx.x == 1000) out[0] = weights[0];
}

extern "C" __global__ void follows_unset(float* out) { out[threadIdx.x] = table[threadIdx.x]; }
