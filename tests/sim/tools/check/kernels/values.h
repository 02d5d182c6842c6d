// Kernels that read what nothing wrote, or leave parts of registers unset, and discard it.
#include "common.h"

using Half2 = _Float16 __attribute__((ext_vector_type(2)));
using Half4 = _Float16 __attribute__((ext_vector_type(4)));
using Float4 = float __attribute__((ext_vector_type(4)));

KERNEL(select_after_read) {
  __shared__ float tile[kThreads];
  if (G < n) tile[T] = in[G];
  __syncthreads();
  float value = tile[T];
  asm volatile("" : "+v"(value));
  out[G] = G < n + (BUG == 1 ? 1 : 0) ? value : 0;
}

KERNEL(branch_after_read) {
  __shared__ float tile[kThreads];
  if (T < 100) tile[T] = in[G];
  __syncthreads();
  float value = tile[T];
  asm volatile("" : "+v"(value));
  if (T < (BUG == 1 ? 101 : 100) && value > 0) atomicAdd(work, 1);
}

KERNEL(index_from_lds) {
  __shared__ unsigned order[kThreads];
  if (BUG != 1 || T != 77) order[T] = ids[G] % n;
  __syncthreads();
  out[G] = in[order[T ^ 255]];
}

KERNEL(shuffle_first_lanes) {
  __shared__ float parts[64];
  if (T % 64 == 0) parts[T / 64] = in[G];
  __syncthreads();
  if (T >= 64) return;
  float value = parts[T];
  for (int distance = BUG == 1 ? 4 : 2; distance > 0; distance /= 2) value += __shfl_down(value, distance);
  if (T == 0) out[B] = value;
}

KERNEL(dpp_first_lanes) {
  __shared__ int parts[kThreads];
  if (T % 16 < 2) parts[T] = ids[G];
  __syncthreads();
  const int value = parts[T];
  const int sum = value + __builtin_amdgcn_update_dpp(0, value, BUG == 1 ? 0x102 : 0x101, 15, 15, true);  // row_shl
  if (T % 16 == 0) work[G] = sum;
}

KERNEL(matrix_with_spare_rows) {
  __shared__ Half4 a[16][4];
  if (T < 40) a[T / 4][T % 4] = Half4(in[G]);
  __syncthreads();
  if (T >= 64) return;
  const Float4 sums = __builtin_amdgcn_mfma_f32_16x16x16f16(a[T % 16][T / 16], Half4(in[G]), Float4{}, 0, 0, 0);
  for (unsigned item = 0; item < 4; ++item) {
    const unsigned row = T / 16 * 4 + item;
    if (row < (BUG == 1 ? 11 : 10)) out[B * kThreads + row * 16 + T % 16] = sums[item];
  }
}

KERNEL(local_array) {
  float table[80];
  for (unsigned i = 0; i < n % 100 + (BUG == 1 ? 0 : 1); ++i) table[i] = in[i] * T;
  out[G] = table[ids[G] % (n % 100 + 1)];
}

KERNEL(local_stack) {
  unsigned stack[72], depth = 0, sum = 0;
  for (unsigned bits = ids[G] % 64; bits != 0; bits /= 2) stack[depth++] = bits;
  while (depth > 0) sum = 3 * sum + stack[--depth];
  work[G] = sum;
}

KERNEL(set_on_one_path) {
  float value;
  const bool inside = G < n;
  if (inside) value = in[G] * 3;
  __syncthreads();
  if (inside) out[G] = value;
}

__device__ __noinline__ float2 rotated(float2 point, float angle) {
  return {point.x * angle - point.y, point.y * angle + point.x};
}

KERNEL(calls_function) {
  float2 point{in[G], 1};
  if (ids[G] % 2 == 0) point = rotated(point, in[T]);
  out[G] = point.x + point.y;
}

KERNEL(three_of_four) { reinterpret_cast<float3*>(out)[G] = float3{in[G], 1, 2}; }

KERNEL(packed_halves) {
  Half2 pair;
  pair.x = in[G];
  if (ids[G] % 2 == 0) {
    pair.y = in[T];
    pair = pair * pair;
    out[kAll + G] = pair.y;
  }
  out[G] = pair.x;
}

KERNEL(packed_floats) {
  const float scale = in[B];
  reinterpret_cast<Float4*>(out)[G] = reinterpret_cast<const Float4*>(in)[G / 4] * scale + in[G];
}

KERNEL(wide_arithmetic) {
  const unsigned long long product = 0x9E3779B97F4A7C15ULL * ids[G] + n;
  work[G] = product / (ids[T] | 1) + ids[G] * n + T;
}

KERNEL(double_math) { reinterpret_cast<double*>(out)[G] = sqrt(fabs(double{in[G]})) / (1.5 + in[T]); }

KERNEL(library_math) { out[G] = sinf(in[G] * 1e6F) + powf(fabsf(in[T]), 1.7F); }

KERNEL(loops_that_break) {
  unsigned value = ids[G] % 50 + 1, steps = 0;
  for (; value != 1; ++steps) {
    if (steps > 12) break;
    if (value % 2 == 0) {
      value /= 2;
      continue;
    }
    value = 3 * value + 1;
  }
  work[G] = steps;
}

KERNEL(many_cases) {
  float value = 0;
  switch (ids[G] % 5) {
    case 0: value = in[G]; break;
    case 1: return;
    case 2: value = in[T]; [[fallthrough]];
    default: value += 2;
  }
  out[G] = value;
}

KERNEL(ballot_ranks) {
  const unsigned long long mask = __ballot(in[G] > 0.5F);
  if (in[G] > 0.5F) out[G / 64 * 64 + __popcll(mask & ((1ULL << T % 64) - 1))] = in[G];
}

KERNEL(argument_of_maximum) {
  struct Best {
    float value;
    unsigned index;
  } best{in[G], G};
  for (int distance = 32; distance > 0; distance /= 2) {
    const Best other{__shfl_down(best.value, distance), __shfl_down(best.index, distance)};
    if (other.value > best.value) best = other;
  }
  if (T % 64 == 0) work[G / 64] = best.index;
}
