// Kernels whose verdict turns on a fine point. borderline_test.cpp says what each must give.
#include "common.h"

KERNEL(early_return) {
  __shared__ float tile[kThreads];
  if (T >= 128) return void(out[G] = 0);
  tile[T] = in[G];
  __syncthreads();
  out[G] = tile[T ^ 64];
}

KERNEL(whole_wave_counts) {
  if (T < 64) work[B] += 3;
}

KERNEL(clamped_index) {
  if (T < 128) work[128 * B + min(T, n)] += 3;
}

KERNEL(clamped_index_of_two_waves) { work[kThreads * B + min(T, n)] += 3; }

KERNEL(clamped_sum) {
  if (T < 128) out[128 * B + min(T, n)] += in[T];
}

KERNEL(pairs_count) { work[G / 2] += 3; }

KERNEL(volatile_maximum) {
  volatile unsigned* largest = work;
  if (T == 0 && B + 1 > *largest) *largest = B + 1;
}

struct Padded {
  unsigned index;
  double value;
};

KERNEL(padding_in_some_lanes) {
  __shared__ Padded items[kThreads];
  if (T % 3 == 0) {
    items[T].index = T;
    items[T].value = in[G];
  } else {
    items[T] = reinterpret_cast<const Padded*>(in)[T];
  }
  __syncthreads();
  reinterpret_cast<Padded*>(out)[G] = items[T ^ 255];
}

enum class Way { Masked, Counted, Shifted, ShiftedAsScalar };

/// Only the first `n` threads have a value, and the first `asking` want the number of positive ones before theirs.
template <Way way>
__device__ void rank(const float* in, unsigned* work, unsigned n, unsigned asking) {
  __shared__ float tile[kThreads];
  if (T < n) tile[T] = in[G];
  __syncthreads();
  const unsigned long long votes = __ballot(tile[T] > 0);
  unsigned before = __popcll(votes & ((1ULL << T % 64) - 1));
  if (way == Way::Counted) before = __builtin_amdgcn_mbcnt_hi(votes >> 32, __builtin_amdgcn_mbcnt_lo(votes, 0));
  if (way == Way::Shifted) before = T % 64 == 0 ? 0 : __popcll(votes << (64 - T % 64));
  if (way == Way::ShiftedAsScalar) before = __popcll(votes << (129 - asking));
  if (T < asking) work[G] = before;
}

KERNEL(masked_ballot) { rank<Way::Masked>(in, work, n, n + 1); }
KERNEL(masked_ballot_too_far) { rank<Way::Masked>(in, work, n, n + 2); }
KERNEL(counted_ballot) { rank<Way::Counted>(in, work, n, n + 1); }
KERNEL(counted_ballot_too_far) { rank<Way::Counted>(in, work, n, n + 2); }
KERNEL(shifted_ballot) { rank<Way::Shifted>(in, work, n, n + 1); }
KERNEL(shifted_ballot_too_far) { rank<Way::Shifted>(in, work, n, n + 2); }
KERNEL(scalar_ballot) { rank<Way::ShiftedAsScalar>(in, work, n, n + 1); }
KERNEL(scalar_ballot_too_far) { rank<Way::ShiftedAsScalar>(in, work, n, n + 2); }

KERNEL(table_read_again_and_again) {
  __shared__ unsigned table[kThreads];
  table[T] = 0;
  __syncthreads();
  table[T] = T;
  float sum = 0;
  for (unsigned trip = 0; trip < 15 * n; ++trip) {
    asm volatile("" ::: "memory");
    sum += in[table[T ^ 255]];
  }
  out[G] = sum;
}

KERNEL(flag_that_nobody_sets) {
  __shared__ unsigned flag;
  if (T == 0) flag = 0;
  __syncthreads();
  while (__hip_atomic_load(&flag, __ATOMIC_ACQUIRE, GROUP) == 0) {
  }
  out[G] = 1;
}

KERNEL(wait_that_times_out) {
  __shared__ unsigned flag;
  if (T == 0) flag = 0;
  __syncthreads();
  for (unsigned trip = 0; trip < 30 * n && __hip_atomic_load(&flag, __ATOMIC_ACQUIRE, GROUP) == 0; ++trip) {
  }
  out[G] = 1;
}

KERNEL(differs_on_real_data) {
  if (T == 0) *work = in[B] >= 1000;
}
