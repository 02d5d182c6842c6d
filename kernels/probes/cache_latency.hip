// Cycles for each load of a chain in which every load is waited for, from one level of the memory system.
//
// A chain is run once to bring its lines in, they are pushed out of the nearer caches by reading other lines, and it
// is timed. The machine file gives the Infinity Cache as an addition to L2, and so does the reading.
#include "probe.h"

enum Level : unsigned { kScalarCache, kL1, kL2, kInfinityCache, kScalarL2 };

// Every 4 KiB lies at another distance from the XCD, so a chain takes one line from each of many.
constexpr unsigned kStride = 4096 + kLineBytes;
constexpr unsigned kChainBytes = kSteps * kStride;
constexpr unsigned kFourL1s = 128 << 10, kFourL2s = 16 << 20;

/// `chain` must hold zeros, which each load adds to the next one's address.
__device__ __forceinline__ float vector_chain(const char* chain) {
  unsigned offset = 0, loaded;
  return cycles_per_step([&] {
    asm volatile("s_nop 4\n" REPEATED("global_load_dword %1, %0, %2\ns_waitcnt vmcnt(0)\nv_add3_u32 %0, %0, %1, %3")
                 : "+v"(offset), "=&v"(loaded)
                 : "s"(chain), "v"(kStride));
  });
}

__device__ __forceinline__ float scalar_chain(const char* chain) {
  unsigned loaded;
  return cycles_per_step([&] {
    asm volatile(REPEATED("s_load_dword %0, %1, 0\ns_waitcnt lgkmcnt(0)") : "=&s"(loaded) : "s"(chain));
  });
}

__device__ __forceinline__ float scalar_chain_of_lines(const char* chain) {
  unsigned offset = 0, loaded;
  return cycles_per_step([&] {
    asm volatile(REPEATED("s_load_dword %1, %2, %0\ns_waitcnt lgkmcnt(0)\ns_add_u32 %0, %0, %3")
                 : "+&s"(offset), "=&s"(loaded)
                 : "s"(chain), "s"(kLineBytes)
                 : "scc");
  });
}

__device__ __forceinline__ void read_lines(const char* memory, unsigned bytes) {
#pragma nounroll
  for (unsigned start = 0; start < bytes; start += 64 * kLineBytes) {
    unsigned loaded;
    asm volatile("s_nop 4\nglobal_load_dword %0, %1, %2\ns_waitcnt vmcnt(0)"
                 : "=&v"(loaded)
                 : "v"(start + threadIdx.x * kLineBytes), "s"(memory));
  }
}

/// `memory` holds kFourL2s bytes for pushing lines out, and then a chain for each sample.
extern "C" __global__ void __launch_bounds__(64) cache_latency(float* readings, const char* memory, unsigned level) {
  const auto chain = [&](unsigned sample) { return memory + kFourL2s + sample * kChainBytes; };
  if (level == kScalarCache) return record_samples(readings, [&](unsigned) { return scalar_chain(chain(0)); });
  if (level == kL1) return record_samples(readings, [&](unsigned) { return vector_chain(chain(0)); });
  if (level == kScalarL2) {
    // The chains push each other out of the scalar cache. The second round's readings replace the first's.
#pragma nounroll
    for (unsigned round = 0; round < 2; ++round)
      record_samples(readings, [&](unsigned sample) { return scalar_chain_of_lines(chain(sample)); });
    return;
  }

#pragma nounroll
  for (unsigned sample = 0; sample < kSamples; ++sample) vector_chain(chain(sample));
  read_lines(memory, level == kL2 ? kFourL1s : kFourL2s);
  record_samples(readings, [&](unsigned sample) {
    const float cycles = vector_chain(chain(sample));
    if (level == kL2) return cycles;
    read_lines(memory, kFourL1s);
    return cycles - vector_chain(chain(sample));
  });
}
