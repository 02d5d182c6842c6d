// Cycles for each 128 bytes of straight code that comes from HBM. The further ahead the instruction cache fetches, the
// fewer. The code fills that cache twice, so none is left from the launch before.
#include "probe.h"

extern "C" __global__ void __launch_bounds__(64) code_fetch(float* reading) {
  constexpr unsigned kLines = 1024;
  unsigned unused;
  const unsigned start = shader_clock();
  asm volatile(".rept 1024 * 16\ns_mov_b32 %0, 0x12345678\n.endr" : "=s"(unused));
  *reading = static_cast<float>(shader_clock() - start) / kLines;
}
