// Sharing through global memory, within a workgroup and between workgroups.
#include "common.h"

__device__ inline void fence_unless(bool dropped) {
  if (!dropped) __threadfence();
}

__device__ inline void wait_for(unsigned* flag, unsigned value) {
  while (__hip_atomic_load(flag, __ATOMIC_RELAXED, AGENT) < value) __builtin_amdgcn_s_sleep(1);
}

KERNEL(guarded_copy) {
  if (G < n) out[G + (BUG == 2 ? 3 * kAll + 10 : 0)] = in[G + (BUG == 1 ? 10 : 0)];
}

KERNEL(grid_stride) {
  for (unsigned i = G; i < 3 * n; i += BUG == 1 ? kAll - 64 : kAll) out[i] += in[i % n];
}

KERNEL(wide_copy) {
  if (G < kAll / 4 + (BUG == 1 ? 1 : 0)) reinterpret_cast<float4*>(out)[G] = reinterpret_cast<const float4*>(in)[G];
}

KERNEL(interleaved_bytes) { reinterpret_cast<unsigned char*>(work)[T * kGroups + (BUG == 1 ? B / 2 : B)] = ids[G]; }

KERNEL(gather) { out[G] = in[ids[G] % (BUG == 1 ? 2 * n : n)]; }

KERNEL(permute) { out[G * (BUG == 1 ? 6 : 7) % kAll] = in[G]; }

KERNEL(update_in_place) { out[G] = 2 * out[BUG == 1 ? G + 1 : G] + in[G]; }

KERNEL(one_store_per_group) {
  const float sum = group_sum(in[G]);
  if (BUG == 1 || T == 0) out[BUG == 2 && B == 4 ? 3 : B] += sum;
}

KERNEL(atomic_total) {
  const float sum = wave_sum(in[G]);
  if (BUG == 2 && G == 0) *out = 0;
  if (T % 64 == 0) BUG == 1 ? * out += sum : atomicAdd(out, sum);
}

KERNEL(histogram_in_memory) { BUG == 1 ? ++work[ids[G] % 100] : atomicAdd(&work[ids[G] % 100], 1); }

KERNEL(maximum_by_swapping) {
  if (T % 32 == 0) atomicMax(out, in[G]);
}

KERNEL(append) {
  if (ids[G] % 2 == 0) out[atomicAdd(work, 1)] = in[G];
}

KERNEL(one_slot_per_group) {
  if (T != 0) return;
  out[BUG == 1 ? *work : atomicAdd(work, 1)] = in[B];
  if (BUG == 1) atomicAdd(work, 1);
}

KERNEL(test_before_atomic) {
  const unsigned seen = *work;
  if (ids[G] > seen) atomicMax(work, ids[G]);
  if (BUG == 1) out[G] = in[seen % n];
}

KERNEL(histogram_of_one_wave) {
  unsigned* bin = &work[B * 16 + ids[G] % 16];
  if (T < 64) BUG == 1 ? ++*bin : atomicAdd(bin, 1);
}

KERNEL(marks_of_one_wave) {
  if (T < 64) work[B * 16 + ids[G] % 16] |= 4;
}

KERNEL(hash_insert) {
  const unsigned key = ids[G] % 900 + 1;
  for (unsigned slot = key * 31 % 2048;; slot = (slot + 1) % 2048) {
    const unsigned found = atomicCAS(&work[slot], 0, key);
    if (found == 0 || found == key) return void(atomicAdd(&out[slot], in[G]));
  }
}

KERNEL(work_queue) {
  __shared__ unsigned task;
  while (true) {
    if (T == 0) task = atomicAdd(work, 1);
    __syncthreads();
    const unsigned mine = task;
    barrier_unless(BUG == 1);
    if (mine >= 12) return;
    out[mine * kThreads + T] = in[T] * mine;
  }
}

KERNEL(exchange_in_memory) {
  out[G] = in[G];
  barrier_unless(BUG == 1);
  out[kAll + G] = out[BUG == 2 ? (G + 64) % kAll : G ^ 64];
}

KERNEL(relaxed_progress) {
  if (T == 0) atomicAdd(work, 1);
  out[G] = __hip_atomic_load(work, __ATOMIC_RELAXED, AGENT);
}

KERNEL(stop_once_found) {
  if (__hip_atomic_load(work, __ATOMIC_RELAXED, AGENT) != 0) return;
  if (ids[G] % 500 == 0) __hip_atomic_store(work, 1, __ATOMIC_RELAXED, AGENT);
}

KERNEL(last_group_sums) {
  __shared__ bool last;
  const float sum = group_sum(in[G]);
  if (T == 0) {
    out[1 + B] = sum;
    fence_unless(BUG == 1);
    last = atomicAdd(work, 1) == (BUG == 3 ? kGroups - 2 : kGroups - 1);
  }
  __syncthreads();
  if (!last) return;
  fence_unless(BUG == 2);
  const float total = group_sum(T < kGroups ? out[1 + T] : 0);
  if (T == 0) *out = total, *work = 0;
}

// One thread's release covers what the others stored before the barrier, and its acquire what they load after it.
KERNEL(split_k) {
  __shared__ unsigned ticket;
  out[kAll + G] = in[G];
  barrier_unless(BUG == 1);
  if (T == 0)
    ticket = __hip_atomic_fetch_add(work, 1, BUG == 2 ? __ATOMIC_ACQUIRE : __ATOMIC_ACQ_REL, BUG == 3 ? GROUP : AGENT);
  __syncthreads();
  if (ticket != kGroups - 1) return;
  float sum = 0;
  for (unsigned part = 0; part < kGroups; ++part) sum += out[kAll + part * kThreads + T];
  out[T] = sum;
}

KERNEL(stream_k) {
  if (B % 2 == 1) {
    out[kAll + G] = in[G];
    __syncthreads();
    if (T == 0) __hip_atomic_store(&work[B], 1, BUG == 1 ? __ATOMIC_RELAXED : __ATOMIC_RELEASE, AGENT);
    return;
  }
  if (T == 0 && BUG != 3) {
    while (__hip_atomic_load(&work[B + 1], BUG == 2 ? __ATOMIC_RELAXED : __ATOMIC_ACQUIRE, AGENT) == 0) {
    }
  }
  __syncthreads();
  out[G] = in[G] + out[kAll + G + kThreads];
}

// With sc1 on the data, no cache needs a fence, but every wave must wait for its own stores.
KERNEL(write_through) {
  float* partial = out + kAll + (B | 1) * kThreads + T;
  if (B % 2 == 1) {
    __hip_atomic_store(partial, in[G], __ATOMIC_RELAXED, BUG == 1 ? GROUP : AGENT);
    if (BUG != 2) asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
    __builtin_amdgcn_s_barrier();
    if (T == 0) __hip_atomic_store(&work[B], 1, __ATOMIC_RELAXED, AGENT);
    return;
  }
  wait_for(&work[B + 1], 1);
  out[G] = __hip_atomic_load(partial, __ATOMIC_RELAXED, BUG == 3 ? GROUP : AGENT);
}

KERNEL(chained_scan) {
  const float sum = group_sum(in[G]);
  if (T != 0) return;
  if (B > 0) wait_for(&work[B - 1], 1);
  fence_unless(BUG == 1);
  out[B] = sum + (B > 0 ? out[B - 1] : 0);
  fence_unless(BUG == 2);
  if (BUG == 3) work[B] = 1;
  if (BUG != 3) atomicExch(&work[B], 1);
}

KERNEL(look_back) {
  auto* states = reinterpret_cast<unsigned long long*>(work);
  if (T != 0) return;
  unsigned long long before = 0, state = 0;
  __hip_atomic_store(&states[B], 1ULL << 32 | ids[B] % 100, __ATOMIC_RELAXED, AGENT);
  for (int other = int(B) - 1; other >= 0 && state >> 32 != 2; --other) {
    while ((state = __hip_atomic_load(&states[other], __ATOMIC_RELAXED, BUG == 1 ? GROUP : AGENT)) == 0) {
    }
    before += unsigned(state);
  }
  __hip_atomic_store(&states[B], 2ULL << 32 | (before + ids[B] % 100), __ATOMIC_RELAXED, AGENT);
  out[B] = before;
}

KERNEL(spin_lock) {
  if (T == 0) {
    while (atomicCAS(work, 0, 1) != 0) {
    }
    fence_unless(BUG == 1);
  }
  __syncthreads();
  out[T] += in[G];
  barrier_unless(BUG == 3);
  if (T == 0) {
    fence_unless(BUG == 2);
    atomicExch(work, 0);
  }
}

KERNEL(ticket_lock) {
  if (T % 64 != 0) return;
  const unsigned ticket = atomicAdd(work, 1);
  while (__hip_atomic_load(work + 1, __ATOMIC_ACQUIRE, AGENT) != ticket) {
  }
  out[0] += in[G];
  __hip_atomic_store(work + 1, ticket + 1, BUG == 1 ? __ATOMIC_RELAXED : __ATOMIC_RELEASE, AGENT);
}

__device__ inline void grid_barrier(unsigned* counter, unsigned round) {
  __syncthreads();
  if (T == 0) {
    fence_unless(BUG == 1);
    atomicAdd(counter, 1);
    wait_for(counter, round * kGroups - (BUG == 3 ? 1 : 0));
    fence_unless(BUG == 2);
  }
  __syncthreads();
}

KERNEL(jacobi) {
  float *from = out, *to = out + kAll;
  from[G] = in[G];
  for (unsigned round = 1; round <= 3; ++round) {
    grid_barrier(work, round);
    to[G] = from[(G + 300) % kAll] + from[(G + kAll - 300) % kAll];
    float* const written = to;
    to = from, from = written;
  }
}

KERNEL(flags_as_barrier) {
  out[G] = in[G];
  __syncthreads();
  if (T == 0) __hip_atomic_store(&work[B], 1, __ATOMIC_RELEASE, AGENT);
  if (T < kGroups - (BUG == 1 ? 1 : 0)) wait_for(&work[T], 1);
  __threadfence();
  __syncthreads();
  out[kAll + G] = out[kAll - 1 - G];
}

KERNEL(volatile_flag) {
  volatile unsigned* flag = work;
  if (B == kGroups - 1) {
    out[T] = in[T];
    fence_unless(BUG == 1);
    __syncthreads();
    if (T == 0) *flag = 1;
  } else {
    while (*flag == 0) {
    }
    __threadfence();
    out[kAll + G] = out[T];
  }
}

KERNEL(flag_within_group) {
  if (T < 64) {
    out[G] = in[G];
    __hip_atomic_store(&work[B], 1, __ATOMIC_RELEASE, GROUP);
  } else {
    while (BUG != 1 && __hip_atomic_load(&work[B], __ATOMIC_ACQUIRE, GROUP) == 0) {
    }
    out[G] = out[B * kThreads + T % 64];
  }
}
