// Cycles for a store to be acknowledged, and for writing back all that one L2 keeps dirty.
#include "probe.h"

enum Test : unsigned { kLatency, kDirtyBytes };

/// Most of an L2.
constexpr unsigned kWrittenBytes = 3 << 20;

extern "C" __global__ void __launch_bounds__(64) stores(float* readings, char* memory, unsigned test) {
  if (test == kLatency) {
    return record_samples(readings, [&](unsigned) {
      return cycles_per_step([&] {
        asm volatile("s_nop 4\n" REPEATED("global_store_dword %0, %0, %1\ns_waitcnt vmcnt(0)")
                     :
                     : "v"(4 * threadIdx.x), "s"(memory)
                     : "memory");
      });
    });
  }
  // The first round has to fetch its code.
#pragma nounroll
  for (unsigned round = 0; round < 2; ++round) {
#pragma nounroll
    for (unsigned offset = 0; offset < kWrittenBytes; offset += 1024) {
      asm volatile("s_nop 4\nglobal_store_dwordx4 %0, %1, %2\ns_nop 1"
                   :
                   : "v"(offset + 16 * threadIdx.x), "v"(Dwords4{}), "s"(memory)
                   : "memory");
    }
    asm volatile("s_waitcnt vmcnt(0)\ns_sleep 32" : : : "memory");
    const unsigned start = shader_clock();
    asm volatile("buffer_wbl2 sc1\ns_waitcnt vmcnt(0)" : : : "memory");
    const unsigned cycles = shader_clock() - start;
    if (threadIdx.x == 0) *readings = static_cast<float>(cycles);
  }
}
