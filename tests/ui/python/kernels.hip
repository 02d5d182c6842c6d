#include <hip/hip_runtime.h>

__global__ void scale(float* out, const float* in, float factor, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] * factor;
}

__device__ int launches;

__global__ void count(int* out) { *out = ++launches; }

__global__ void spin(const volatile int* flag, int* out) {
  while (*flag == 0) ++*static_cast<volatile int*>(out);
}
