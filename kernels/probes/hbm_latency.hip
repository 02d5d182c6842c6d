// What HBM adds to a load, and what its refreshes add to that. A load is timed from HBM and again from the Infinity
// Cache. Each workgroup reads a page of its own, which must be in no cache.
#include "probe.h"

enum Test : unsigned { kLongestWait, kMeanWait, kLatency };

constexpr unsigned kLoads = 512;

__device__ __forceinline__ int time_load(const char* page, unsigned offset) {
  unsigned loaded;
  asm volatile("" : "+v"(offset));
  const unsigned start = shader_clock();
  asm volatile("s_nop 4\nglobal_load_dword %0, %1, %2 sc0 sc1\ns_waitcnt vmcnt(0)"
               : "=&v"(loaded)
               : "v"(offset), "s"(page));
  return shader_clock() - start;
}

/// For up to about one interval between refreshes, so that the loads do not fall into step with them.
__device__ __forceinline__ void sleep_at_random(unsigned seed) {
  const unsigned bits = (seed * 0x9E3779B9 ^ seed * 0x9E3779B9 >> 15) * 0x85EBCA6B;
  sleep_for(bits >> 19);
}

extern "C" __global__ void __launch_bounds__(64) hbm_latency(float* readings, const char* memory, unsigned test) {
  const char* page = memory + blockIdx.x * kPageBytes;
  // Most loads of one line meet no refresh, and most of 16 lines meet one. Channels change every 256 bytes. The lines
  // lie in one block of 4 KiB, and so at one distance.
  const unsigned in_block = test == kLatency ? 0 : threadIdx.x % 16 * 256;
  int least = 1 << 30, most = 0, sum = 0;
  // The first load waits for the code and the translation too, and does not count.
#pragma nounroll
  for (unsigned i = 0; i <= kLoads; ++i) {
    sleep_at_random(blockIdx.x * 2 * kLoads + i);
    const unsigned offset = (i == 0 ? kLineBytes : (i - 1) * 4096) + in_block;
    const int cold = time_load(page, offset), added = cold - time_load(page, offset);
    if (i == 0) continue;
    least = min(least, added);
    most = max(most, added);
    sum += added;
    // A mean of four is finer than an issue slot.
    if (test != kLatency || i % 4 != 0) continue;
    if (threadIdx.x == 0) readings[i / 4 - 1] = sum / 4.0F;
    sum = 0;
  }
  if (test == kLatency || threadIdx.x != 0) return;
  readings[blockIdx.x] = (test == kLongestWait ? most : static_cast<float>(sum) / kLoads) - least;
}
