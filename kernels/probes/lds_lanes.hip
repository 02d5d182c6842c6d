// Finds which lanes the LDS serves together, and over how many banks, from time alone.
//
// One conflict hides behind the ports, so all lanes conflict: the even lanes share one bank and the odd lanes another,
// each at its own dword. A group then takes half as many cycles as it has lanes, and four waves keep the banks busy.
// Moving lane 0 to the odd lanes' bank costs a cycle. Moving an odd lane the other way wins that cycle back if the two
// are in one group, and otherwise costs a second.
//
// The readings are cycles for each instruction of a wave:
//   0      balanced
//   1      lane 0 moved
//   2      all lanes in one bank
//   3-5    the odd lanes 64, 128 and 256 bytes from the even ones, which is one bank again at 4 x banks
//   6-37   lane 0 swapped with lane 1, 3, ... 63
#include "probe.h"

enum Opcode : unsigned {
  kReadB32,
  kReadB64,
  kReadB96,
  kReadB128,
  kRead2B64,
  kReadB64Transposed,
  kWriteB32,
  kWriteB64,
  kWriteB96,
  kWriteB128,
};

constexpr unsigned kExperiments = 38, kFirstSwap = 6;
constexpr unsigned kRowBytes = 512;
constexpr unsigned kNextBank = 16;

__device__ unsigned address_in(unsigned experiment, unsigned lane) {
  const bool swapping = experiment >= kFirstSwap;
  const bool moved = lane == 0 ? swapping || experiment == 1 : swapping && lane == 2 * (experiment - kFirstSwap) + 1;
  const unsigned distance = swapping || experiment < 2 ? kNextBank : experiment == 2 ? 0 : 8U << experiment;
  return lane * kRowBytes + ((lane % 2 == 1) != moved ? distance : 0);
}

#define READS(Type, text)                                                                        \
  {                                                                                              \
    Type data;                                                                                   \
    asm volatile(REPEATED(text) "s_waitcnt lgkmcnt(0)" : "=&v"(data) : "v"(address) : "memory"); \
  }
#define WRITES(Type, text) asm volatile(REPEATED(text) "s_waitcnt lgkmcnt(0)" : : "v"(address), "v"(Type{}) : "memory")

__device__ __forceinline__ void access(unsigned opcode, unsigned address) {
  switch (opcode) {
    case kReadB32: READS(unsigned, "ds_read_b32 %0, %1") break;
    case kReadB64: READS(Dwords2, "ds_read_b64 %0, %1") break;
    case kReadB96: READS(Dwords3, "ds_read_b96 %0, %1") break;
    case kReadB128: READS(Dwords4, "ds_read_b128 %0, %1") break;
    case kRead2B64: READS(Dwords4, "ds_read2_b64 %0, %1 offset1:4") break;
#ifdef __gfx950__
    case kReadB64Transposed: READS(Dwords2, "ds_read_b64_tr_b16 %0, %1") break;
#endif
    case kWriteB32: WRITES(unsigned, "ds_write_b32 %0, %1"); break;
    case kWriteB64: WRITES(Dwords2, "ds_write_b64 %0, %1"); break;
    case kWriteB96: WRITES(Dwords3, "ds_write_b96 %0, %1"); break;
    case kWriteB128: WRITES(Dwords4, "ds_write_b128 %0, %1"); break;
  }
}

extern "C" __global__ void __launch_bounds__(256) lds_lanes(float* readings, unsigned opcode) {
#ifndef __gfx950__
  if (opcode == kReadB64Transposed) return;
#endif
  // The first round is run again at the end, with its code in the cache.
#pragma nounroll
  for (unsigned round = 0; round <= kExperiments; ++round) {
    const unsigned experiment = round % kExperiments;
    unsigned address = address_in(experiment, threadIdx.x % 64);
    asm volatile("" : "+v"(address));
    __syncthreads();
    const float cycles = cycles_per_step([&] {
      access(opcode, address);
      __syncthreads();
    });
    if (threadIdx.x == 0) readings[experiment] = cycles;
  }
}
