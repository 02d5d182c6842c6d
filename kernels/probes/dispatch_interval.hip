// Cycles between two workgroups of one XCD, at the end of the launch. Nearly all workgroups end at once, so the
// dispatcher sets the pace.
#include "stamps.h"

/// The untimed workgroups are more than a GPU holds, so the code and the arguments have arrived before these start.
constexpr unsigned kTimed = 96 * kReaders;

extern "C" __global__ void __launch_bounds__(64) dispatch_interval(float* readings, unsigned* stamps) {
  const unsigned reader = blockIdx.x - (gridDim.x - kReaders), writer = reader + kTimed;
  if (writer >= kReaders && reader >= kReaders) return;
  const unsigned start = real_time(), clock = shader_clock(), xcd = xcd_number();
  if (writer < kReaders) {
    store(stamps + writer, start);
    return store(stamps + kReaders + writer, xcd + 1);
  }
  // Long enough for the stamps to arrive, and to compare the two clocks.
  asm volatile("s_sleep 127\ns_sleep 127\ns_sleep 127\ns_sleep 127");
  const unsigned ticks = real_time() - start;
  const float cycles_per_tick = static_cast<float>(shader_clock() - clock) / ticks;
  const bool same_xcd = load(stamps + kReaders + threadIdx.x % kReaders) == xcd + 1 && threadIdx.x < kReaders;
  const unsigned workgroups = kTimed / kReaders * __builtin_popcountll(__builtin_amdgcn_ballot_w64(same_xcd));
  const unsigned elapsed = start - load(stamps + reader);
  if (threadIdx.x == 0) readings[reader] = elapsed * cycles_per_tick / workgroups;
}
