// The first `readers` threads each read one float `repeats` times, `stride` floats apart. Every thread writes a sum.
#include <hip/hip_runtime.h>

extern "C" __global__ void strided_sum(const float* in, float* out, unsigned readers, unsigned stride,
                                       unsigned repeats) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (unsigned i = 0; i < repeats && thread < readers; ++i) {
    sum += in[thread * stride];
    asm volatile("" ::: "memory");  // Keeps the load in the loop.
  }
  out[thread] = sum;
}
