// The shader clock in MHz while every SIMD runs MFMAs on random data for `duration` cycles. Loads from LDS or L2 can
// run beside them, to add their own power, or to bring a frugal MFMA over the limit at which the clock falls.
#include "stamps.h"

enum Inputs : unsigned { k16Bit, k8Bit, k4Bit, k32Bit, kInt8 };
enum Traffic : unsigned { kNone, kLds, kL2 };

using Dwords8 = unsigned __attribute__((ext_vector_type(8)));
using Floats4 = float __attribute__((ext_vector_type(4)));
using Floats16 = float __attribute__((ext_vector_type(16)));

constexpr unsigned kRandomBytes = 1 << 20, kLdsBytes = 8192;

/// A wire takes energy when it changes, so the MFMAs alternate between two sets of operands.
#define MFMAS(opcode, modifiers, between)                                                                       \
  asm volatile("s_nop 4\n.rept 16\n" opcode " %0, %3, %4, %0 " modifiers "\n" between(0) opcode                 \
               " %1, %5, %6, %1 " modifiers "\n" between(4096) ".endr\ns_nop 15\ns_nop 3\ns_waitcnt lgkmcnt(0)" \
               : "+v"(first), "+v"(second), "=&v"(loaded)                                                       \
               : "v"(in[0]), "v"(in[1]), "v"(in[2]), "v"(in[3]), "v"(16 * threadIdx.x))
#define NOTHING(offset) ""
#define LDS_READ(offset) "ds_read_b128 %2, %7 offset:" #offset "\n"

#define RUN(Operand, Accumulator, opcode, modifiers)                                                  \
  return run<Operand>(random, keep, set, duration, traffic, late,                                     \
                      [&, first = Accumulator{}, second = Accumulator{}](const Operand* in) mutable { \
                        Dwords4 loaded;                                                               \
                        if (traffic == kLds) {                                                        \
                          MFMAS(opcode, modifiers, LDS_READ);                                         \
                        } else {                                                                      \
                          MFMAS(opcode, modifiers, NOTHING);                                          \
                        }                                                                             \
                      })

/// Returns the clock over the second half, and sets `late` after the first.
template <class Operand, class Round>
__device__ __forceinline__ float run(const Dwords4* random, unsigned keep, unsigned set, unsigned duration,
                                     unsigned traffic, unsigned* late, Round round) {
  Operand in[4];
  for (unsigned i = 0; i < 4; ++i)
    in[i] = (reinterpret_cast<const Operand*>(random)[256 * i + threadIdx.x] & keep) | set;
  unsigned next = blockIdx.x * 8 * 256 + threadIdx.x, cycles = 0, ticks = 0;
  const unsigned start = shader_clock();
#pragma nounroll
  for (unsigned half = 1; half <= 2; ++half) {
    const unsigned first_tick = real_time(), first_cycle = shader_clock();
    unsigned now;
    do {
      Dwords4 loaded[8];
      for (unsigned i = 0; i < 8; ++i) asm volatile("" : "=v"(loaded[i]));
      if (traffic == kL2) {
        for (unsigned i = 0; i < 8; ++i, next += 256) loaded[i] = random[next % (kRandomBytes / 16)];
      }
      round(in);
      for (unsigned i = 0; i < 8; ++i) asm volatile("" : : "v"(loaded[i]));
      now = shader_clock();
    } while (now - start < half * (duration / 2));
    ticks = real_time() - first_tick;
    cycles = shader_clock() - first_cycle;
    store(late, 1);
  }
  return 100.0F * cycles / ticks;
}

__device__ __forceinline__ float clock_mhz(const Dwords4* random, unsigned duration, unsigned inputs, unsigned traffic,
                                           unsigned* late) {
  // Floats keep a random sign and fraction, and lie near 1.
  const unsigned keep = inputs == k16Bit   ? 0x8FFF8FFF
                        : inputs == k8Bit  ? 0x9F9F9F9F
                        : inputs == k32Bit ? 0x80FFFFFF
                                           : ~0U;
  const unsigned set = inputs == k16Bit ? 0x30003000 : inputs == k8Bit ? 0x20202020 : inputs == k32Bit ? 0x3F000000 : 0;
  switch (inputs) {
#ifdef __gfx950__
    case k16Bit: RUN(Dwords4, Floats16, "v_mfma_f32_32x32x16_f16", "");
    case k8Bit: RUN(Dwords8, Floats16, "v_mfma_f32_32x32x64_f8f6f4", "");
    case k4Bit: RUN(Dwords4, Floats16, "v_mfma_f32_32x32x64_f8f6f4", "cbsz:4 blgp:4");
    case kInt8: RUN(Dwords4, Floats16, "v_mfma_i32_32x32x32_i8", "");
#else
    case k16Bit: RUN(Dwords2, Floats16, "v_mfma_f32_32x32x8_f16", "");
    case k8Bit: RUN(Dwords2, Floats16, "v_mfma_f32_32x32x16_fp8_fp8", "");
    case kInt8: RUN(Dwords2, Floats16, "v_mfma_i32_32x32x16_i8", "");
#endif
    case k32Bit: RUN(unsigned, Floats4, "v_mfma_f32_16x16x4_f32", "");
  }
  return 0;
}

extern "C" __global__ void __launch_bounds__(256) power(float* readings, unsigned duration, const Dwords4* random,
                                                        unsigned inputs, unsigned traffic, unsigned* late) {
  __shared__ Dwords4 lds[kMostOfLds / 16];
  // Each CU runs one workgroup, and those that found none are not needed.
  if (load(late) != 0) return;
  for (unsigned i = threadIdx.x; i < kLdsBytes / 16; i += 256) lds[i] = random[i];
  asm volatile("" : : "v"(lds) : "memory");
  __syncthreads();
  const float mhz = clock_mhz(random, duration, inputs, traffic, late);
  if (threadIdx.x == 0 && blockIdx.x < kReaders) readings[blockIdx.x] = mhz;
}
