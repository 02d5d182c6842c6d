// Cycles from the end of a workgroup to the start of the next in its CU, which has the LDS for only one.
#include "stamps.h"

extern "C" __global__ void __launch_bounds__(64) dispatch_latency(float* readings, unsigned* stamps) {
  const unsigned start = shader_clock();
  __shared__ char lds[kMostOfLds];
  asm volatile("" : : "v"(lds));
  unsigned cu;
  asm volatile("s_getreg_b32 %0, hwreg(HW_REG_HW_ID, 8, 8)" : "=s"(cu));
  unsigned* stamp = stamps + (256 * xcd_number() + cu) * kLineBytes / 4;
  const unsigned earlier = load(stamp), reader = blockIdx.x - (gridDim.x - kReaders);
  if (threadIdx.x == 0 && reader < kReaders && earlier != 0) readings[reader] = static_cast<int>(start - earlier);
  // A wave does not end before its stores do, so it idles for longer than they take.
  constexpr unsigned kIdleCycles = 32 * 64;
  const unsigned before = shader_clock(), now = shader_clock(), reading_the_clock = now - before;
  store(stamp, now + reading_the_clock + kIdleCycles);
  asm volatile(".rept 32\ns_nop 15\n.endr" : : : "memory");
}
