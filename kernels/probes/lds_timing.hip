// Cycles for each LDS instruction of one wave, without conflicts: waited for one by one, or back to back.
#include "probe.h"

enum Test : unsigned { kReadLatency, kWriteLatency, kReadRate, kWriteRate };

extern "C" __global__ void __launch_bounds__(64) lds_timing(float* readings, unsigned test) {
  const unsigned narrow = 4 * threadIdx.x, wide = 16 * threadIdx.x;
  const auto record = [&](auto block) { record_samples(readings, [&](unsigned) { return cycles_per_step(block); }); };
  unsigned dword = 0;
  Dwords4 dwords{};
  switch (test) {
    case kReadLatency:
      return record([&] {
        asm volatile(REPEATED("ds_read_b32 %0, %1\ns_waitcnt lgkmcnt(0)") : "=&v"(dword) : "v"(narrow));
      });
    case kWriteLatency:
      return record([&] {
        asm volatile(REPEATED("ds_write_b32 %0, %1\ns_waitcnt lgkmcnt(0)") : : "v"(narrow), "v"(dword));
      });
    case kReadRate:
      return record([&] {
        asm volatile(REPEATED("ds_read_b128 %0, %1") "s_waitcnt lgkmcnt(0)" : "=&v"(dwords) : "v"(wide));
      });
    case kWriteRate:
      return record([&] {
        asm volatile(REPEATED("ds_write_b128 %0, %1") "s_waitcnt lgkmcnt(0)" : : "v"(wide), "v"(dwords));
      });
  }
}
