// Cycles for each LDS instruction: waited for one by one, back to back, or only until a burst has been issued.
#include "probe.h"

enum Test : unsigned {
  kReadLatency,
  kWriteLatency,
  kReadRate,
  kWriteRate,
  kMisaligned,
  kSwizzle,
  kByteWrites,
  kSlowBurst,
  kFastBurst,
};

/// The last of 16 reads is issued once all but a queue's worth have let go of their slots.
__device__ __forceinline__ float cycles_to_issue(unsigned address) {
  unsigned long long start, end;
  Dwords4 dwords;
  asm volatile(
      "s_memtime %0\ns_waitcnt lgkmcnt(0)\n.rept 16\nds_read_b128 %2, %3\n.endr\ns_memtime %1\ns_waitcnt lgkmcnt(0)"
      : "=&s"(start), "=&s"(end), "=&v"(dwords)
      : "v"(address));
  return static_cast<float>(static_cast<unsigned>(end - start));
}

/// A wait ends at an issue slot. The mean over four degrees of conflict, a cycle apart, shows single cycles.
template <class Chain>
__device__ __forceinline__ void record_latency(float* readings, Chain chain) {
  record_samples(readings, [&](unsigned) {
    float sum = 0;
#pragma nounroll
    for (unsigned conflicts = 2; conflicts < 6; ++conflicts) {
      unsigned address = threadIdx.x * (threadIdx.x <= conflicts ? 256 : 4);
      asm volatile("" : "+v"(address));
      sum += cycles_per_step([&] { chain(address); });
    }
    return sum / 4;
  });
}

extern "C" __global__ void __launch_bounds__(256) lds_timing(float* readings, unsigned test) {
  const unsigned narrow = 4 * threadIdx.x, wide = 16 * threadIdx.x;
  const auto record = [&](auto block) { record_samples(readings, [&](unsigned) { return cycles_per_step(block); }); };
  unsigned dword = 0;
  Dwords4 dwords{};
  switch (test) {
    case kReadLatency:
      return record_latency(readings, [&](unsigned address) {
        asm volatile(REPEATED("ds_read_b32 %0, %1\ns_waitcnt lgkmcnt(0)") : "=&v"(dword) : "v"(address));
      });
    case kWriteLatency:
      return record_latency(readings, [&](unsigned address) {
        asm volatile(REPEATED("ds_write_b32 %0, %1\ns_waitcnt lgkmcnt(0)") : : "v"(address), "v"(dword));
      });
    case kReadRate:
    case kMisaligned:
      return record([&, address = test == kMisaligned ? wide + 4 : wide] {
        asm volatile(REPEATED("ds_read_b128 %0, %1") "s_waitcnt lgkmcnt(0)" : "=&v"(dwords) : "v"(address));
      });
    case kWriteRate:
      return record([&] {
        asm volatile(REPEATED("ds_write_b128 %0, %1") "s_waitcnt lgkmcnt(0)" : : "v"(wide), "v"(dwords));
      });
    // These two need four waves to keep the banks busy.
    case kSwizzle:
      return record([&] {
        asm volatile(REPEATED("ds_swizzle_b32 %0, %1 offset:0x41F") "s_waitcnt lgkmcnt(0)\ns_barrier"
                     : "=&v"(dword)
                     : "v"(narrow));
      });
    case kByteWrites:
      return record([&] {
        asm volatile(REPEATED("ds_write_b8 %0, %1") "s_waitcnt lgkmcnt(0)\ns_barrier" : : "v"(threadIdx.x), "v"(dword));
      });
    case kSlowBurst:
    case kFastBurst:
      // In the slow one all lanes conflict, so each slot of the queue is worth far more than the time that it lingers.
      return record_samples(readings, [&](unsigned) { return cycles_to_issue(test == kSlowBurst ? 16 * wide : wide); });
  }
}
