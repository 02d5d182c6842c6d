// Copies one float in each thread.
#include <hip/hip_runtime.h>

extern "C" __global__ void copy(const float* in, float* out, unsigned count) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) out[index] = in[index];
}
