// Two transposes whose every LDS address goes through MOVED, a formula in `offset`.
#include <hip/hip_runtime.h>

#ifndef MOVED
#define MOVED offset
#endif

template <class Element>
__device__ inline Element& at(unsigned offset) {
  extern __shared__ __attribute__((aligned(16))) char lds[];
  return *reinterpret_cast<Element*>(lds + (MOVED));
}

// 32x32 floats, by 32x32 threads.
extern "C" __global__ void floats(const float* in, float* out) {
  const unsigned thread = 32 * threadIdx.y + threadIdx.x;
  at<float>(4 * thread) = in[thread];
  __syncthreads();
  out[thread] = at<float>(128 * threadIdx.x + 4 * threadIdx.y);
}

// 64x32 halves, by 256 threads that each write eight of a row and read eight of a column.
extern "C" __global__ void halves(const uint4* in, unsigned short* out) {
  const unsigned thread = threadIdx.x;
  using Vector = unsigned __attribute__((ext_vector_type(4)));
  at<Vector>(16 * thread) = reinterpret_cast<const Vector*>(in)[thread];
  __syncthreads();
  for (unsigned j = 0; j < 8; ++j)
    out[8 * thread + j] = at<unsigned short>(64 * (8 * (thread % 8) + j) + 2 * (thread / 8));
}
