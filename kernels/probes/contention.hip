// Cycles for each fence, atomic or store, where so many workgroups keep one unit busy that latency does not count.
//
// No workgroup waits for another. Each times only its middle rounds, while the others run too, and gives one reading.
#include "probe.h"

enum Test : unsigned { kWriteBack, kInvalidate, kSameLine, kScatteredStore };

/// A multiple of every number of XCDs, so workgroups this far apart share an L2.
constexpr unsigned kSameXcd = 24;

#define BATCH(count, text) ".rept " #count "\n" text "\n.endr\n"

template <class Round>
__device__ __forceinline__ float cycles_per_round(unsigned timed, Round round) {
  const auto run = [&](unsigned rounds) {
#pragma nounroll
    for (unsigned i = 0; i < rounds; ++i) round();
    return shader_clock();
  };
  const unsigned start = run(timed / 2), end = run(timed);
  run(timed / 2);
  return static_cast<float>(end - start) / timed;
}

extern "C" __global__ void __launch_bounds__(256) contention(float* readings, float* memory, unsigned test) {
  unsigned number = blockIdx.x;
  float cycles;
  if (test == kSameLine) {
    if (threadIdx.x != 0) return;
    cycles = cycles_per_round(16, [&] {
      asm volatile("s_nop 4\n" BATCH(16, "global_atomic_add_f32 %0, %1, %2") "s_waitcnt vmcnt(0)"
                   :
                   : "v"(0), "v"(1.0F), "s"(memory)
                   : "memory");
    });
    cycles /= 16 * gridDim.x;
  } else if (test == kScatteredStore) {
    if (blockIdx.x % kSameXcd != 0) return;
    number /= kSameXcd;
    // Each lane writes a dword to 64 bytes of its own. The reading is for each lane that one of 16 channels serves.
    cycles = cycles_per_round(4, [&] {
      asm volatile("s_nop 4\n" BATCH(4, "global_store_dword %0, %1, %2") "s_waitcnt vmcnt(0)"
                   :
                   : "v"((number * blockDim.x + threadIdx.x) * 64), "v"(1.0F), "s"(memory)
                   : "memory");
    });
    cycles /= 4 * blockDim.x * gridDim.x / kSameXcd / 16;
  } else {
    if (blockIdx.x % kSameXcd != 0) return;
    number /= kSameXcd;
    cycles = cycles_per_round(16, [&] {
      if (test == kWriteBack) {
        asm volatile(BATCH(2, "buffer_wbl2 sc1") "s_waitcnt vmcnt(0)" : : : "memory");
      } else {
        asm volatile(BATCH(2, "buffer_inv sc1") "s_waitcnt vmcnt(0)" : : : "memory");
      }
    });
    cycles /= 2 * gridDim.x / kSameXcd;
  }
  if (threadIdx.x == 0) readings[number] = cycles;
}
