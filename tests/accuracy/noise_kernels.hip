// Kinds of kernel that kernels/ lacks, for the table of noise.
#include <hip/hip_runtime.h>

extern "C" __global__ void stencil(const float* in, float* out, unsigned width) {
  const unsigned at = (blockIdx.y + 1) * width + blockIdx.x * 256 + threadIdx.x;
  out[at] = in[at - width] + in[at - 1] + in[at] + in[at + 1] + in[at + width];
}

extern "C" __global__ void gather(const float* table, float* out, unsigned mask) {
  const unsigned thread = blockIdx.x * 256 + threadIdx.x;
  float sum = 0;
  for (unsigned turn = 0; turn < 4; ++turn) sum += table[(thread / 8 * 4 + turn) * 2654435761U >> 7 & mask];
  out[thread] = sum;
}

extern "C" __global__ void scatter_add(const unsigned* in, unsigned* bins, unsigned mask) {
  const unsigned thread = blockIdx.x * 256 + threadIdx.x;
  atomicAdd(&bins[thread & mask], in[thread]);
}

extern "C" __global__ void nothing() {}
