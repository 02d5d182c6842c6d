// Kernels with a load that races with a store. With n = 0 its value is unused wherever it races, and with n = 1 it is
// used somewhere. unused_reads_test.cpp runs each both ways.
#include "common.h"

/// Has every lane compute the value, as Triton does.
__device__ float kept(float value) {
  asm volatile("" : "+v"(value) : : "memory");
  return value;
}

/// All waves load the same 64 elements, and one stores them. With n = 1, the lanes that `also` holds for copy theirs.
__device__ void update(float* out, unsigned* work, unsigned owner, bool also) {
  float* const at = out + 64 * B + T % 64;
  const float value = kept(*at + 1);
  if (T / 64 == owner) *at = value;
  if (also) work[G] = value;
}

KERNEL(first_wave_stores) { update(out, work, 0, T / 64 == 2 * n); }
KERNEL(last_wave_stores) { update(out, work, 3, T / 64 == 3 - 2 * n); }
KERNEL(one_lane_of_one_workgroup) { update(out, work, 0, G == 37 * kThreads + 200 * n); }
KERNEL(one_lane_before_the_store) { update(out, work, 3, G == 37 * kThreads + 200 - 100 * n); }
KERNEL(spare_waves_store_too) {
  float* const at = out + 64 * B + T % 64;
  const float value = kept(*at + 1);
  if (T < 64 + 64 * n) *at = value;
}

KERNEL(other_workgroups) {
  const float value = kept(out[T] + 1);
  if (B == 20) out[T] = value;
  if (B == 20 - 15 * n) work[T] = value;
}

// More readers than the history of a byte is searched for, and only the oldest uses its value.
KERNEL(behind_many_unused_reads) {
  const float value = kept(out[T % 64] + 1);
  if (G / 64 == 159) out[T % 64] = value;
  if (G / 64 == 159 - 159 * n) work[T % 64] = value;
}

KERNEL(first_trip_of_a_loop) {
#pragma unroll 1
  for (unsigned trip = 0; trip < 4; ++trip) {
    const float value = kept(out[64 * B + T % 64]);
    if (T < 64 * n && trip == 0) work[G] = value;
  }
  if (T >= 192) out[64 * B + T % 64] = 1;
}

/// Only lane 5 of wave 0 races with wave 1. `use` gets what the lanes of wave 0 have read.
template <class Use>
__device__ void with_racing_lane(float* out, const Use& use) {
  if (T == 64) out[G - 64 + 5] = 1;
  if (T < 64) use(kept(out[G]));
}

KERNEL(own_lane) {
  with_racing_lane(out, [&](float value) {
    value = kept(value > 1 && value < 7 ? 3 / value : value);
    if (T != 5 + n) work[G] = value;
  });
}

KERNEL(choice_of_a_select) {
  with_racing_lane(out, [&](float value) {
    value = kept(value > 1 ? 3 : 7);
    if (T != 5 + n) work[G] = value;
  });
}

/// With data of zeros, no lane runs the instruction that makes the result depend on them.
__device__ float constant_by_branch(float value) {
  float result = kept(1);
  if (value > 100) result = kept(2);
  return result;
}

#define USED_BY(name, expression, statement) \
  KERNEL(name) {                             \
    with_racing_lane(out, [&](float value) { \
      value = kept(expression);              \
      if (n == 1) statement;                 \
    });                                      \
  }

USED_BY(reduction, wave_sum(value), if (T == 0) work[G] = value)
USED_BY(neighbour, __int_as_float(__builtin_amdgcn_mov_dpp(__float_as_int(value), 0x101, 15, 15, true)),
        if (T == 4) work[G] = value)
USED_BY(named_lane, __builtin_amdgcn_readlane(__float_as_int(value), 5), if (T == 0) work[G] = value)
USED_BY(ballot, __popcll(__ballot(value > 0)), if (T == 0) work[G] = value)
USED_BY(address, value, kept(in[static_cast<int>(value)]))
USED_BY(branch, value, if (kept(value) > 100) work[G] = 1)
USED_BY(library_with_branches, tanhf(value) + sinf(value), if (T == 5) work[G] = value)
USED_BY(way_not_taken, constant_by_branch(value), if (T == 5) work[G] = value)
USED_BY(atomic, value, atomicAdd(work, static_cast<unsigned>(value)))
using Four = float __attribute__((ext_vector_type(4)));
USED_BY(product, __builtin_amdgcn_mfma_f32_16x16x4f32(value, 1, Four{}, 0, 0, 0)[1], if (T == 16) work[G] = value)

// EXEC comes back only with n = 0, and otherwise decides which lanes store.
KERNEL(exec_that_stays_changed) {
  with_racing_lane(out, [&](float value) {
    unsigned long long saved;
    if (n == 0) {
      asm volatile("v_cmp_eq_f32 vcc, 0, %1\ns_and_saveexec_b64 %0, vcc\ns_or_b64 exec, exec, %0"
                   : "=&s"(saved)
                   : "v"(value)
                   : "vcc", "scc", "memory");
    } else {
      asm volatile("v_cmp_eq_f32 vcc, 0, %1\ns_and_saveexec_b64 %0, vcc\ns_and_b64 exec, exec, %0"
                   : "=&s"(saved)
                   : "v"(value)
                   : "vcc", "scc", "memory");
    }
    work[G] = 1;
  });
}

KERNEL(one_dword_of_four) {
  if (T == 64) out[256 * B + 2] = 1;
  if (T >= 64) return;
  Four four = reinterpret_cast<Four*>(out)[64 * B + T];
  asm volatile("" : "+v"(four));
  work[G] = four[0] + four[1] + four[3];
  asm volatile("" ::: "memory");
  if (n == 1) work[G + 64] = four[2];
}

KERNEL(scalar_load) {
  unsigned value;
  asm volatile("s_load_dword %0, %1, 0\ns_waitcnt lgkmcnt(0)" : "=s"(value) : "s"(out + B) : "memory");
  if (T == 0) out[B] = value + 1;
  if (T == 255 * n) work[G] = value;
}

/// The same as update(), in LDS.
__device__ void update_tile(unsigned* work, unsigned owner, bool also) {
  __shared__ float tile[128];
  if (T < 128) tile[T] = T;
  __syncthreads();
#pragma unroll 1
  for (unsigned trip = 0; trip < 3; ++trip) {
    float unshared = tile[T % 64], value = tile[T % 64 + 64];
    asm volatile("" : "+v"(unshared), "+v"(value) : : "memory");
    work[G] = unshared;
    if (also && trip == 0) work[G] = kept(value);
  }
  if (T / 64 == owner) tile[T % 64 + 64] = 0;
  __syncthreads();
  work[G] += tile[T % 128];
}

KERNEL(lds_first_wave_stores) { update_tile(work, 0, G == 37 * kThreads + 200 * n); }
KERNEL(lds_last_wave_stores) { update_tile(work, 3, G == 37 * kThreads + 200 - 100 * n); }

KERNEL(through_lds) {
  __shared__ float tile[64];
  with_racing_lane(out, [&](float value) {
    tile[T] = 0;
    asm volatile("" ::: "memory");
    if (T != 5 + n) tile[T] = value;
  });
  __syncthreads();
  work[G] = tile[T % 64];
}

KERNEL(under_a_lock) {
  if (T == 0) {
    while (atomicCAS(work, 0, 1) != 0) {
    }
  }
  __syncthreads();
  __threadfence();
  const float value = kept(out[T % 64] + 1);
  if (T < 64) out[T] = value;
  if (T / 64 == n) work[64 + G] = value;
  __threadfence();
  __syncthreads();
  if (T == 0) atomicExch(work, 0);
}
