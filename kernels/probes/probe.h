// What the probes share. Timed code is assembly, so that every compiler gives the same instructions, and each block
// of it ends by waiting for what it started.
#pragma once

#include <hip/hip_runtime.h>

using Dwords2 = unsigned __attribute__((ext_vector_type(2)));
using Dwords3 = unsigned __attribute__((ext_vector_type(3)));
using Dwords4 = unsigned __attribute__((ext_vector_type(4)));

constexpr unsigned kLineBytes = 128, kPageBytes = 2 << 20;

/// With this much, a CU holds only one workgroup.
#ifdef __gfx950__
constexpr unsigned kMostOfLds = 96 << 10;
#else
constexpr unsigned kMostOfLds = 48 << 10;
#endif

/// Readings of a probe whose method is "cycles". Their median counts, so the first may be cold.
constexpr unsigned kSamples = 9;

/// Steps in one timed block.
constexpr unsigned kSteps = 64;
#define REPEATED(text) ".rept 64\n" text "\n.endr\n"

__device__ inline unsigned shader_clock() {
  unsigned long long time;
  asm volatile("s_memtime %0\ns_waitcnt lgkmcnt(0)" : "=s"(time) : : "memory");
  return static_cast<unsigned>(time);
}

/// In ticks of 100 MHz. Unlike the shader clock's count, this is sure to be the same in all CUs.
__device__ inline unsigned real_time() {
  unsigned long long time;
  asm volatile("s_memrealtime %0\ns_waitcnt lgkmcnt(0)" : "=s"(time) : : "memory");
  return static_cast<unsigned>(time);
}

__device__ inline unsigned xcd_number() {
  unsigned xcd;
  asm volatile("s_getreg_b32 %0, hwreg(HW_REG_XCC_ID, 0, 4)" : "=s"(xcd));
  return xcd;
}

/// To within 64 cycles, and for fewer than 8192.
__device__ __forceinline__ void sleep_for(unsigned cycles) {
  if (cycles & 4096) asm volatile("s_sleep 64");
  if (cycles & 2048) asm volatile("s_sleep 32");
  if (cycles & 1024) asm volatile("s_sleep 16");
  if (cycles & 512) asm volatile("s_sleep 8");
  if (cycles & 256) asm volatile("s_sleep 4");
  if (cycles & 128) asm volatile("s_sleep 2");
  if (cycles & 64) asm volatile("s_sleep 1");
}

template <class Block>
__device__ float cycles_per_step(Block block) {
  const unsigned start = shader_clock();
  block();
  return static_cast<float>(shader_clock() - start) / kSteps;
}

template <class Reading>
__device__ void record_samples(float* readings, Reading reading) {
#pragma nounroll
  for (unsigned sample = 0; sample < kSamples; ++sample) {
    const float value = reading(sample);
    if (threadIdx.x == 0) readings[sample] = value;
  }
}
