// Cycles for each round of a wave while many stream, which gives bandwidths and how latency grows with load.
//
// A round moves 4 KiB and waits for it. Every wave runs for `duration` cycles and counts its rounds in a late part,
// when the load has settled and all the others still run.
#include "probe.h"

/// Accesses of system scope go past L1 and L2.
enum Access : unsigned { kLoad, kStore, kLoadPastL2, kStorePastL2, kCopyPastL2, kAtomicAdd };

enum Roles : unsigned {
  kAllStream,
  kFirstXcdStreams,
  kFirstXcdWatches,  ///< It loads a line at a time while the others stream, and only its rounds count.
};

constexpr unsigned kRoundBytes = 4096, kWatchedStride = 33 * kLineBytes;

#define LOAD(offset, scope) "global_load_dwordx4 %0, %1, %2 offset:" #offset " " scope "\n"
// With XNACK, a store must not share a clause with a load.
#define STORE(offset, scope) "s_nop 0\nglobal_store_dwordx4 %1, %3, %2 offset:" #offset " " scope "\n"
#define ROUND(FIRST, SECOND, scope)                                               \
  asm volatile("s_nop 4\n" FIRST(0, scope) SECOND(1024, scope) FIRST(2048, scope) \
                   SECOND(3072, scope) "s_waitcnt vmcnt(0)"                       \
               : "=&v"(loaded)                                                    \
               : "v"(offset), "s"(memory), "v"(Dwords4{})                         \
               : "memory")

__device__ __forceinline__ void stream(char* memory, unsigned offset, unsigned access) {
  Dwords4 loaded;
  switch (access) {
    case kLoad: ROUND(LOAD, LOAD, ""); break;
    case kStore: ROUND(STORE, STORE, ""); break;
    case kLoadPastL2: ROUND(LOAD, LOAD, "sc0 sc1"); break;
    case kStorePastL2: ROUND(STORE, STORE, "sc0 sc1"); break;
    case kCopyPastL2: ROUND(LOAD, STORE, "sc0 sc1"); break;
    case kAtomicAdd:
      offset -= 12 * (threadIdx.x % 64);
      asm volatile(
          "s_nop 4\n.rept 16\nglobal_atomic_add_f32 %0, %1, %2\nv_add_u32 %0, 256, %0\n.endr\ns_waitcnt vmcnt(0)"
          : "+&v"(offset)
          : "v"(1.0F), "s"(memory)
          : "memory");
      break;
  }
}

__device__ __forceinline__ void watch(const char* memory, unsigned offset) {
  unsigned loaded;
  asm volatile("s_nop 4\nglobal_load_dword %0, %1, %2 sc0 sc1\ns_waitcnt vmcnt(0)"
               : "=&v"(loaded)
               : "v"(offset), "s"(memory));
}

/// One atomic adds a wave to three sums: of rounds, of the waves that count, and of those that have ended.
__device__ __forceinline__ void report(float* reading, unsigned long long* sums, bool counts, float rounds,
                                       unsigned cycles) {
  constexpr unsigned kCountedBit = 36, kEndedBit = 50, kPartsOfRound = 256;
  unsigned long long own = 1ULL << kEndedBit;
  if (counts) own += (1ULL << kCountedBit) + static_cast<unsigned>(rounds * kPartsOfRound + 0.5F);
  const unsigned long long all = atomicAdd(sums, own) + own;
  if (all >> kEndedBit != gridDim.x * blockDim.x / 64) return;
  const unsigned counted = all % (1ULL << kEndedBit) >> kCountedBit;
  *reading = static_cast<float>(cycles) * counted * kPartsOfRound / static_cast<float>(all % (1ULL << kCountedBit));
}

/// `memory` and `watched` have `bytes` each, a power of two. A wave that streams starts a round every `period` cycles,
/// or without pause if that is 0.
extern "C" __global__ void __launch_bounds__(512)
    bandwidth(float* reading, int duration, char* memory, unsigned bytes, const char* watched, unsigned long long* sums,
              unsigned access, unsigned roles, int period) {
  const unsigned start = shader_clock();
#ifdef __gfx950__
  period = period * 3 / 4;  // It has more bandwidth to load.
#endif
  // With eight XCDs, the waves of each then get adjacent numbers.
  const unsigned workgroup = blockIdx.x % 8 * (gridDim.x / 8) + blockIdx.x / 8, waves = blockDim.x / 64;
  const unsigned wave = workgroup * waves + __builtin_amdgcn_readfirstlane(threadIdx.x / 64), lane = threadIdx.x % 64;
  const bool counts = roles == kAllStream || xcd_number() == 0, watches = roles == kFirstXcdWatches && counts;
  // Each round of the streamers goes on where the last one ended. The watchers of a workgroup keep to one page, and
  // take one line in 33, so as to meet every channel and distance and never to miss the TLB.
  const unsigned step = watches ? waves * kWatchedStride : (gridDim.x * waves + 17) * kRoundBytes;
  unsigned offset = watches ? (wave + 100 * workgroup) * kWatchedStride : wave * kRoundBytes;
  // Multiples of the golden ratio spread the waves evenly over the period.
  int due = static_cast<int>(shader_clock() - start) + __umulhi(wave * 0x9E3779B9, period);
  const int from = duration / 2, to = duration - duration / 8;
  float rounds = 0;
#pragma nounroll
  for (int before = 0; before < duration; offset += step, due += period) {
    if (watches) {
      watch(watched, (workgroup * kPageBytes + offset % kPageBytes) & (bytes - 1));
    } else if (counts || roles == kFirstXcdWatches) {
      if (period > 0) sleep_for(max(due - static_cast<int>(shader_clock() - start), 0));
      stream(memory, (offset & (bytes - 1)) + 16 * lane, access);
    } else {
      asm volatile("s_sleep 127");
    }
    const int now = shader_clock() - start;
    rounds += max(min(now, to) - max(before, from), 0) * __builtin_amdgcn_rcpf(now - before);
    before = now;
  }
  if (lane == 0) report(reading, sums, counts, rounds, to - from);
}
