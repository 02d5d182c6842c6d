#include <hip/hip_runtime.h>

__device__ int launches = 40;
__constant__ float factor;
__device__ int* counter = &launches;

namespace tables {
__device__ int squares[4] = {0, 1, 4, 9};
}

struct Affine {
  char enabled;
  double offset;
  short repeats;
};

extern "C" __global__ void scale(float* data, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] *= factor;
  if (i == 0) ++*counter;
}

extern "C" __global__ void shift(char tag, Affine affine, float* data) {
  if (affine.enabled) data[threadIdx.x] += affine.offset * affine.repeats + tag + tables::squares[threadIdx.x % 4];
}

extern "C" __global__ void sum(const float* data, float* total) {
  const float value = data[blockIdx.x * blockDim.x + threadIdx.x];
  if (value != 0) atomicAdd(total, value);
}

extern "C" __global__ void follow(float** table) { table[blockIdx.x][threadIdx.x] = blockIdx.x; }

extern "C" __global__ void copy_lds(float* data, int written) {
  __shared__ float cells[64];
  if (threadIdx.x < written) cells[threadIdx.x] = 1;
  __syncthreads();
  data[threadIdx.x] = cells[63 - threadIdx.x];
}
