// Access patterns for which hardware times are public.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void

__device__ inline unsigned lane_of_launch() { return blockIdx.x * 256 + threadIdx.x; }

KERNEL nothing() {}

KERNEL count(unsigned* word) { atomicAdd(word, 1); }

KERNEL scatter(unsigned long long* words, unsigned mask) {
  for (unsigned step = 0, place = lane_of_launch() * 0x9E3779B1; step < 8; ++step, place = place * 0x2C1B3C6D + 1)
    atomicXor(&words[(place ^ place >> 15) & mask], 1);
}

KERNEL add_to_bins(float* bins, const unsigned* keys) {
  auto* global = (__attribute__((address_space(1))) float*)bins;
  __builtin_amdgcn_global_atomic_fadd_f32(global + keys[lane_of_launch()] % 100, 1);
}

// Goes round all the halves of lines in a table of zeros, whose size is a power of two, in a scrambled order.
KERNEL chase(const unsigned* __restrict__ table, unsigned mask, unsigned hops, unsigned* out) {
  unsigned place = 0;
#pragma nounroll
  while (hops-- > 0) place = (place * 5 + 16 * 4093 + table[place]) & mask;
  *out = place;
}

KERNEL read_one(const double* values, unsigned block, double* out) {
  const double value = values[blockIdx.x * block + threadIdx.x];
  if (value == 1) __builtin_nontemporal_store(value, out);
}

KERNEL scale_in_place(float4* values) { values[lane_of_launch()] *= 2; }

// Each lane reads along its own row.
KERNEL read_rows(const float4* matrix, unsigned pitch, float* out) {
  float sum = 0;
#pragma unroll 16
  for (unsigned column = 0; column < 64; ++column)
    sum += matrix[(blockIdx.x * 256 + column % 8 * 32 + threadIdx.x / 8) * pitch + column / 8 * 8 + threadIdx.x % 8].x;
  out[lane_of_launch()] = sum;
}

KERNEL publish(float* values, unsigned fence) {
  values[lane_of_launch()] = 1;
  if (fence != 0) __threadfence();
}

KERNEL read_packet(unsigned* out) {
  out[lane_of_launch()] = ((const __attribute__((address_space(4))) unsigned*)__builtin_amdgcn_dispatch_ptr())[1];
}

// A workgroup moves a tile of 32 by 32, and writes its rows as columns.
KERNEL transpose(const float* __restrict__ in, float* __restrict__ out, unsigned size) {
  const unsigned x = blockIdx.x % (size / 32) * 32 + threadIdx.x % 32, top = blockIdx.x / (size / 32) * 32;
  for (unsigned y = top + threadIdx.x / 32, step = 0; step < 4; ++step, y += 8) out[x * size + y] = in[y * size + x];
}
