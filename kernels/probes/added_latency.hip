// What translation and distance add to a load. Each reading is a difference between times of the same instructions, so
// the latencies of the caches cancel.
#include "probe.h"

enum Test : unsigned { kTlbMiss, kTlbEntries, kHost, kSpread };

/// The first is cold. Each is a mean over hundreds of loads, or over loads so slow that few are needed.
constexpr unsigned kRounds = 3;

/// Step i of a walk reads line i of the page (i * i * quadratic + i * linear) >> 24.
struct Pages {
  unsigned quadratic, linear, mask;
};
constexpr Pages kOnePage{0, 0, 0};
/// Too many for the TLB, so every load misses.
constexpr Pages kInTurn{0, 1 << 24, 255};
/// Of these loads, entries / 128 hit, whichever page the TLB replaces.
constexpr Pages kAtRandom{0x9E3779B9, 0, 127};

/// The lines fill L1 twice, so they come from L2.
__device__ __forceinline__ float walk(const char* memory, Pages pages) {
  constexpr unsigned kLines = 512;
  asm volatile("" : "+s"(pages.quadratic), "+s"(pages.linear), "+s"(pages.mask));
  const unsigned start = shader_clock();
#pragma nounroll
  for (unsigned i = 0; i < kLines; ++i) {
    const unsigned page = (i * pages.quadratic + pages.linear) * i >> 24 & pages.mask;
    unsigned loaded;
    asm volatile("s_nop 4\nglobal_load_dword %0, %1, %2\ns_waitcnt vmcnt(0)"
                 : "=&v"(loaded)
                 : "v"(page * kPageBytes + i * kLineBytes), "s"(memory));
  }
  return static_cast<float>(shader_clock() - start) / kLines;
}

/// Lane i gets the time of a load from `memory + i * stride`. Loads of system scope go past L1 and L2.
__device__ __forceinline__ float time_uncached(const char* memory, unsigned stride) {
  float own = 0;
#pragma nounroll
  for (unsigned lane = 0; lane < 64; ++lane) {
    unsigned offset = lane * stride, loaded;
    asm volatile("" : "+v"(offset));
    const unsigned start = shader_clock();
    asm volatile("s_nop 4\nglobal_load_dword %0, %1, %2 sc0 sc1\ns_waitcnt vmcnt(0)"
                 : "=&v"(loaded)
                 : "v"(offset), "s"(memory));
    const unsigned cycles = shader_clock() - start;
    if (threadIdx.x == lane) own = static_cast<float>(cycles);
  }
  return own;
}

__device__ __forceinline__ float mean_of_lanes(float value) {
  for (unsigned distance = 1; distance < 64; distance *= 2) {
    const int other = __builtin_amdgcn_ds_bpermute(4 * (threadIdx.x ^ distance), __builtin_bit_cast(int, value));
    value += __builtin_bit_cast(float, other);
  }
  return value / 64;
}

__device__ __forceinline__ float reading(const char* memory, unsigned test) {
  if (test == kTlbMiss || test == kTlbEntries) {
    const float hitting = walk(memory, kOnePage);
    return walk(memory, test == kTlbMiss ? kInTurn : kAtRandom) - hitting;
  }
  // The slices interleave by 256 bytes, and the dies by 4 KiB.
  const float slice = time_uncached(memory, 4096 + 256);
  if (test == kSpread) return mean_of_lanes(__builtin_fabsf(slice - mean_of_lanes(slice)));
  return mean_of_lanes(time_uncached((const char*)__builtin_amdgcn_dispatch_ptr(), 0) - slice);
}

extern "C" __global__ void __launch_bounds__(64) added_latency(float* readings, const char* memory, unsigned test) {
#pragma nounroll
  for (unsigned round = 0; round < kRounds; ++round) {
    const float cycles = reading(memory, test);
    if (threadIdx.x == 0) readings[round] = cycles;
  }
}
