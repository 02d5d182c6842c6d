// Sharing through LDS, with barriers, atomics and flags.
#include "common.h"

KERNEL(reverse_tile) {
  __shared__ float tile[kThreads];
  tile[T] = in[G];
  barrier_unless(BUG == 1);
  out[G] = tile[(BUG == 2 ? kThreads : kThreads - 1) - T];
}

KERNEL(tree_sum) {
  __shared__ float sums[kThreads];
  if (BUG != 2 || G < n) sums[T] = G < n ? in[G] : 0;
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    barrier_unless(BUG == 1 && half == 64);
    if (T < half) sums[T] += sums[T + half];
  }
  if (T == 0) out[B] = sums[0];
}

KERNEL(transpose_padded) {
  __shared__ float tile[16][17];
  tile[T / 16][T % 16] = in[G];
  __syncthreads();
  out[G] = tile[T % 16][T / 16 + (BUG == 1 ? 1 : 0)];
}

KERNEL(scan_in_place) {
  __shared__ float sums[kThreads];
  sums[T] = in[G];
  for (unsigned step = 1; step < kThreads; step *= 2) {
    __syncthreads();
    const float left = T >= step ? sums[T - step] : 0;
    barrier_unless(BUG == 1);
    sums[T] += left;
  }
  out[G] = sums[T];
}

KERNEL(double_buffered) {
  __shared__ float tiles[2][kThreads];
  float sum = 0;
  for (unsigned step = 0; step < n / kThreads; ++step) {
    float* tile = tiles[BUG == 1 ? 0 : step % 2];
    tile[T] = in[step * kThreads + T];
    __syncthreads();
    sum += tile[(T + 64) % kThreads];
  }
  out[G] = sum;
}

KERNEL(stencil_with_halo) {
  __shared__ float row[kThreads + 2];
  row[T + 1] = in[G];
  if (T == 0) row[0] = G > 0 ? in[G - 1] : 0;
  if (T == kThreads - 1 && BUG != 1) row[kThreads + 1] = G + 1 < kAll ? in[G + 1] : 0;
  __syncthreads();
  out[G] = row[T] + row[T + 1] + row[T + 2];
}

KERNEL(bitonic_sort) {
  __shared__ unsigned keys[kThreads];
  keys[T] = ids[G];
  for (unsigned size = 64; size <= kThreads; size *= 2) {
    for (unsigned stride = size / 2; stride >= 16; stride /= 2) {
      barrier_unless(BUG == 1 && stride == 64);
      const unsigned other = T ^ stride;
      if (other < T) continue;
      const unsigned a = keys[T], b = keys[other];
      if ((a > b) == ((T & size) == 0)) keys[T] = b, keys[other] = a;
    }
  }
  __syncthreads();
  work[G] = keys[T];
}

KERNEL(histogram_in_lds) {
  __shared__ unsigned bins[64];
  if (T < (BUG == 3 ? 32 : 64)) bins[T] = 0;
  barrier_unless(BUG == 1);
  atomicAdd(&bins[ids[G] % 64], 1);
  barrier_unless(BUG == 2);
  if (T < 64) atomicAdd(&work[T], bins[T]);
}

KERNEL(float_maximum) {
  __shared__ float largest;
  if (T == 0) largest = -1e30F;
  barrier_unless(BUG == 1);
  atomicMax(&largest, in[G]);
  barrier_unless(BUG == 2);
  out[G] = in[G] / largest;
}

KERNEL(product_by_swapping) {
  __shared__ unsigned product;
  if (T == 0) product = 1;
  __syncthreads();
  if (T % 16 == 0) {
    unsigned seen = product, expected;
    do {
      expected = seen;
      seen = atomicCAS(&product, expected, expected * (ids[G] | 1));
    } while (seen != expected);
  }
  __syncthreads();
  work[G] = product;
}

KERNEL(short_counters) {
  __shared__ unsigned short counts[4];
  if (T < 4) counts[T] = 0;
  __syncthreads();
  if (T % 8 < 4) __hip_atomic_fetch_add(&counts[T % 4], 1, __ATOMIC_RELAXED, GROUP);
  __syncthreads();
  work[G] = counts[T % 4];
}

KERNEL(test_before_maximum) {
  __shared__ unsigned largest;
  if (T == 0) largest = 0;
  __syncthreads();
  if (ids[G] > __hip_atomic_load(&largest, __ATOMIC_RELAXED, GROUP)) atomicMax(&largest, ids[G]);
  __syncthreads();
  if (T == 0) work[B] = largest;
}

KERNEL(compact_in_lds) {
  __shared__ unsigned count, base;
  __shared__ float kept[kThreads];
  if (T == 0) count = 0;
  __syncthreads();
  if (ids[G] % 3 == 0) kept[atomicAdd(&count, 1)] = in[G];
  __syncthreads();
  if (T == 0) base = atomicAdd(work, count);
  barrier_unless(BUG == 1);
  if (T < count + (BUG == 2 ? 1 : 0)) out[base + T] = kept[T];
}

KERNEL(slots_after_broadcast) {
  __shared__ unsigned count, base;
  if (T == 0) count = 0;
  __syncthreads();
  if (T == 0) base = B * kThreads + n % 2;
  barrier_unless(BUG == 1);
  const unsigned slot = __hip_atomic_fetch_add(&count, 1, __ATOMIC_ACQ_REL, GROUP);
  out[base + slot] = in[G];
}

KERNEL(flag_in_lds) {
  __shared__ float data[64];
  __shared__ unsigned ready;
  if (T == 0) ready = 0;
  barrier_unless(BUG == 2);
  if (T < 64) {
    if (BUG != 1) data[T] = in[G];
    __hip_atomic_store(&ready, 1, __ATOMIC_RELEASE, GROUP);
    asm volatile("" ::: "memory");
    if (BUG == 1) data[T] = in[G];
  } else {
    while (__hip_atomic_load(&ready, __ATOMIC_ACQUIRE, GROUP) == 0) __builtin_amdgcn_s_sleep(1);
    out[G] = data[63 - T % 64];
  }
}

KERNEL(ring_of_flags) {
  __shared__ float slots[2][64];
  __shared__ unsigned produced, consumed;
  if (T == 0) produced = consumed = 0;
  __syncthreads();
  float sum = 0;
  for (unsigned step = 0; step < 5; ++step) {
    if (T / 64 == 3) {
      while (__hip_atomic_load(&consumed, __ATOMIC_ACQUIRE, GROUP) + (BUG == 1 ? 3 : 2) <= step) {
      }
      slots[step % 2][T % 64] = in[step * 64 + T % 64];
      __hip_atomic_store(&produced, step + 1, __ATOMIC_RELEASE, GROUP);
    } else if (T < 64) {
      while (__hip_atomic_load(&produced, __ATOMIC_ACQUIRE, GROUP) <= step) {
      }
      sum += slots[step % 2][63 - T];
      __hip_atomic_store(&consumed, step + 1, __ATOMIC_RELEASE, GROUP);
    }
  }
  out[G] = sum;
}

KERNEL(counter_as_barrier) {
  __shared__ float tile[kThreads];
  __shared__ unsigned arrived;
  if (T == 0) arrived = 0;
  __syncthreads();
  tile[T] = in[G];
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  if (T % 64 == 0) __hip_atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED, GROUP);
  while (__hip_atomic_load(&arrived, __ATOMIC_ACQUIRE, GROUP) < (BUG == 1 ? 3 : 4)) {
  }
  out[G] = tile[(T + 64) % kThreads];
}

KERNEL(lock_in_lds) {
  __shared__ unsigned lock;
  __shared__ float total;
  if (T == 0) lock = 0, total = 0;
  __syncthreads();
  const float sum = wave_sum(in[G]);
  if (T % 64 == 0) {
    while (__hip_atomic_exchange(&lock, 1, __ATOMIC_ACQUIRE, GROUP) != 0) {
    }
    if (BUG != 1) total += sum;
    __hip_atomic_store(&lock, 0, __ATOMIC_RELEASE, GROUP);
    asm volatile("" ::: "memory");
    if (BUG == 1) total += sum;
  }
  __syncthreads();
  out[G] = total;
}

KERNEL(last_wave_sums) {
  __shared__ float parts[4];
  __shared__ unsigned arrived;
  if (T == 0) arrived = 0;
  __syncthreads();
  const float sum = wave_sum(in[G]);
  if (T % 64 != 0) return;
  parts[T / 64] = sum;
  if (__hip_atomic_fetch_add(&arrived, 1, __ATOMIC_ACQ_REL, GROUP) == (BUG == 1 ? 2 : 3))
    out[B] = parts[0] + parts[1] + parts[2] + parts[3];
}

KERNEL(wave_private_rows) {
  __shared__ float rows[4][64];
  rows[BUG == 1 ? T / 128 : T / 64][T % 64] = in[G];
  __builtin_amdgcn_wave_barrier();
  out[G] = rows[BUG == 1 ? T / 128 : T / 64][63 - T % 64];
}

KERNEL(bytes_side_by_side) {
  __shared__ unsigned char bytes[kThreads];
  bytes[T % 64 * 4 + T / 64] = ids[G];
  __syncthreads();
  if (T < 64) work[G] = reinterpret_cast<const unsigned*>(bytes)[T];
}

KERNEL(lanes_agree) {
  __shared__ float parts[4];
  parts[T / 64] = BUG == 1 ? in[G] : wave_sum(in[G]);
  __syncthreads();
  out[G] = parts[3 - T / 64];
}

KERNEL(dynamic_tile) {
  extern __shared__ float spare[];
  spare[T * (BUG == 1 ? 2 : 1)] = in[G];
  __syncthreads();
  out[G] = spare[T ^ 128];
}

KERNEL(uniform_condition) {
  __shared__ float tile[kThreads];
  float value = in[G];
  if (BUG == 1 ? T < 128 : B % 2 == 0) {
    tile[T] = value;
    __syncthreads();
    value = tile[T ^ 64];
  }
  out[G] = value;
}

KERNEL(uniform_trips) {
  __shared__ float tile[kThreads];
  float sum = 0;
  for (unsigned first = 0; first + (BUG == 1 ? T : 0) < n - 150; first += kThreads) {
    tile[T] = in[first + T];
    __syncthreads();
    sum += tile[T ^ 1];
    __syncthreads();
  }
  out[G] = sum;
}

KERNEL(update_in_condition) {
  __shared__ float tile[kThreads];
  tile[T] = 0;
  __syncthreads();
  if (BUG == 1 ? T < 128 : B % 2 == 0) {
    __syncthreads();
    tile[T] = in[G];
    __syncthreads();
  }
  out[G] = tile[T % 128];
}

KERNEL(counts_of_one_wave) {
  __shared__ unsigned bins[kThreads];
  bins[T] = 0;
  __syncthreads();
  if (T < 64) BUG == 1 ? ++bins[ids[G] % 16] : atomicAdd(&bins[ids[G] % 16], 1);
  __syncthreads();
  work[G] = bins[T];
}

KERNEL(sum_over_its_source) {
  __shared__ float parts[kThreads];
  parts[T] = in[G];
  __syncthreads();
  parts[T / 64 * 64] = wave_sum(parts[T]);
  __syncthreads();
  out[G] = parts[T % 4 * 64];
}

KERNEL(one_slot_per_wave) {
  __shared__ unsigned used;
  if (T == 0) used = 0;
  __syncthreads();
  if (T % 64 != 0) return;
  out[4 * B + (BUG == 1 ? used : atomicAdd(&used, 1))] = in[G];
  if (BUG == 1) atomicAdd(&used, 1);
}

KERNEL(vote_at_barrier) { out[G] = __syncthreads_count(in[G] > 0) + __syncthreads_or(ids[G] == 7); }

KERNEL(tiled_product) {
  __shared__ float a[16][16], b[16][16];
  float sum = 0;
  for (unsigned step = 0; step < 2; ++step) {
    a[T / 16][T % 16] = in[step * kThreads + T];
    b[T / 16][T % 16] = in[G];
    __syncthreads();
    for (unsigned k = 0; k < 16; ++k) sum += a[T / 16][k] * b[k][T % 16];
    barrier_unless(BUG == 1);
  }
  out[G] = sum;
}

KERNEL(softmax_row) {
  const float weight = __expf(in[G]);
  out[G] = weight / group_sum(weight);
}

KERNEL(normalise_row) {
  const float centred = in[G] - group_sum(in[G]) / kThreads;
  out[G] = centred * rsqrtf(group_sum(centred * centred) / kThreads + 1e-5F);
}
