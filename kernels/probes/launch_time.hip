// A launch whose waves live for a fixed time, so that the rest of its time lies outside them: that of the launch
// itself, and of writing back what it stored. The reading only says that it ran.
#include "probe.h"

/// Long enough for the arguments to arrive and the stores to reach L2.
constexpr unsigned kTicks = 200;

extern "C" __global__ void __launch_bounds__(256) launch_time(float* reading, Dwords4* memory, unsigned elements) {
  const unsigned start = real_time(), thread = blockIdx.x * 256 + threadIdx.x;
  if (thread == 0) *reading = 1;
#pragma nounroll
  for (unsigned i = thread; i < elements; i += gridDim.x * 256) memory[i] = Dwords4{};
  while (real_time() - start < kTicks) continue;
}
