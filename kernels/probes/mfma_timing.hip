// Cycles for each pair of v_mfma_f32_32x32x8_f16, which has eight passes: on two accumulators for the rate, or on one
// for the latency from a result to its use as the next accumulator.
#include "probe.h"

using Accumulator = float __attribute__((ext_vector_type(16)));

// The compiler cannot see into assembly, so the wait states before and after the block are written out.
#define MFMAS(first, second)                                                                                 \
  "s_nop 4\n" REPEATED("v_mfma_f32_32x32x8_f16 " first ", %2, %2, " first "\nv_mfma_f32_32x32x8_f16 " second \
                       ", %2, %2, " second) "s_nop 15"

extern "C" __global__ void __launch_bounds__(64) mfma_timing(float* readings, unsigned dependent) {
  Accumulator first{}, second{};
  const Dwords2 zeros{};
  const auto record = [&](auto block) { record_samples(readings, [&](unsigned) { return cycles_per_step(block); }); };
  if (dependent != 0) {
    record([&] { asm volatile(MFMAS("%0", "%0") : "+v"(first), "+v"(second) : "v"(zeros)); });
  } else {
    record([&] { asm volatile(MFMAS("%0", "%1") : "+v"(first), "+v"(second) : "v"(zeros)); });
  }
}
