// CHAINS accumulators each take LENGTH dependent MFMAs in every trip of a loop, and each MFMA takes its A operand
// from LDS. Scheduling barriers pin the order of the reads and of the MFMAs; the compiler adds the waits for it.
#include <hip/hip_runtime.h>

#define INTERLEAVED 0  // The first of every chain, then the second of every chain, and so on.
#define SERIAL 1       // One chain after another.

#ifndef MFMA_ORDER
#define MFMA_ORDER INTERLEAVED
#endif
#ifndef READ_ORDER
#define READ_ORDER SERIAL
#endif
#ifndef CHAINS
#define CHAINS 4
#endif
#ifndef LENGTH
#define LENGTH 4
#endif

using Half4 = _Float16 __attribute__((ext_vector_type(4)));
using Float4 = float __attribute__((ext_vector_type(4)));

constexpr unsigned kMfmas = CHAINS * LENGTH;
constexpr unsigned kShifts = 4;  // Each trip starts one operand further on, so that no read can leave the loop.
constexpr unsigned kOperands = kMfmas + kShifts - 1;

// The operand, numbered chain by chain, that comes at `place` in an order.
__device__ constexpr unsigned operand_at(unsigned place, int order) {
  return order == SERIAL ? place : place % CHAINS * LENGTH + place / CHAINS;
}

// `a` and `b` hold 16x16 operands in the MFMA's lane order. Every wave computes the same sums.
extern "C" __global__ void mfma_chains(const Half4* a, const Half4* b, Float4* out, unsigned trips) {
  __shared__ Half4 operands[kOperands * 64];
  const unsigned lane = threadIdx.x % 64;
  for (unsigned index = threadIdx.x; index < kOperands * 64; index += blockDim.x) operands[index] = a[index];
  const Half4 right = b[lane];
  __syncthreads();

  Float4 sums[CHAINS] = {};
#pragma nounroll
  for (unsigned trip = 0; trip < trips; ++trip) {
    const Half4* first = operands + trip % kShifts * 64 + lane;
    Half4 left[kMfmas];
#pragma unroll
    for (unsigned place = 0; place < kMfmas; ++place) {
      const unsigned operand = operand_at(place, READ_ORDER);
      left[operand] = first[operand * 64];
      __builtin_amdgcn_sched_barrier(0);
    }
#pragma unroll
    for (unsigned place = 0; place < kMfmas; ++place) {
      const unsigned operand = operand_at(place, MFMA_ORDER);
      Float4& sum = sums[operand / LENGTH];
      sum = __builtin_amdgcn_mfma_f32_16x16x16f16(left[operand], right, sum, 0, 0, 0);
      __builtin_amdgcn_sched_barrier(0);
    }
  }
  for (unsigned chain = 0; chain < CHAINS; ++chain) out[threadIdx.x * CHAINS + chain] = sums[chain];
}
