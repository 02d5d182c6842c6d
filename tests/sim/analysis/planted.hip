// Kernels with one problem each. With MENDED=1, each has had the fix that its finding advises, and does the same work.
#include <hip/hip_runtime.h>

#define KERNEL(name) extern "C" __global__ void name(float* __restrict__ out, const float* __restrict__ in, int n)

__device__ int thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int threads() { return gridDim.x * blockDim.x; }
__device__ float sum_of(float4 v) { return v.x + v.y + v.z + v.w; }
__device__ const float4* quads(const float* data) { return reinterpret_cast<const float4*>(data); }

/// Keeps the vector ALU busy.
__device__ float grind(float x, int steps) {
#pragma unroll 16
  for (int step = 0; step < steps; ++step) x = x * x + 0.25F;
  return x;
}

__device__ float grind_slowly(float x, int steps) {
#pragma unroll 16
  for (int step = 0; step < steps; ++step) x = __builtin_amdgcn_exp2f(-x);
  return x;
}

#if MENDED
__launch_bounds__(256)
#endif
    KERNEL(many_sums) {
  constexpr int kSums = 160;
  float sums[kSums] = {};
#pragma nounroll
  for (int step = 0; step < n; ++step) {
    const float x = static_cast<float>(step + threadIdx.x);
#pragma unroll
    for (int i = 0; i < kSums; ++i) sums[i] = sums[i] * x + sums[(i + 1) % kSums];
    sums[0] += x;
  }
  float all = 0;
#pragma unroll
  for (const float sum : sums) all += sum;
  out[thread_id()] = all;
}

KERNEL(private_array) {
  constexpr int kSums = 80;
  float sums[kSums];
  const int count = MENDED ? kSums : min(kSums, 10 * n);
  for (int i = 0; i < count; ++i) sums[i] = static_cast<float>(i + threadIdx.x);
#pragma nounroll
  for (int step = 0; step < n; ++step) {
#pragma unroll(MENDED ? kSums : 1)
    for (int i = 0; i < count; ++i) sums[i] = sums[i] * sums[i] + 0.25F;
  }
  float all = 0;
#pragma unroll(MENDED ? kSums : 1)
  for (int i = 0; i < count; ++i) all += sums[i];
  out[thread_id()] = all;
}

KERNEL(atomic_sum) {
  __shared__ unsigned totals[2];
  if (MENDED && threadIdx.x < 2) totals[threadIdx.x] = 0;
  if (MENDED) __syncthreads();
  unsigned own = 0;
  for (int step = 0; step < n; ++step) {
    const auto value = static_cast<unsigned>(sum_of(quads(in)[step * threads() + thread_id()]));
    if (MENDED) own += value;
    if (!MENDED) atomicAdd(reinterpret_cast<unsigned*>(out) + threadIdx.x % 2, value);
  }
  if (!MENDED) return;
  atomicAdd(&totals[threadIdx.x % 2], own);
  __syncthreads();
  if (threadIdx.x < 2) atomicAdd(reinterpret_cast<unsigned*>(out) + threadIdx.x, totals[threadIdx.x]);
}

/// The counter lies in a buffer that is read too.
KERNEL(count_in_place) {
  unsigned* const words = reinterpret_cast<unsigned*>(out);
  unsigned own = 0;
  for (int step = 0; step < n; ++step) {
    own += words[64 + step * threads() + thread_id()];
    if (!MENDED && threadIdx.x % 64 == step) atomicAdd(words + step % 2, own);
  }
  if (MENDED && threadIdx.x == 0) atomicAdd(words, own);
  words[64 + n * threads() + thread_id()] = own;
}

KERNEL(histogram) {
  __shared__ unsigned bins[256];
  auto* const counts = reinterpret_cast<unsigned*>(out);
  if (MENDED) bins[threadIdx.x] = 0;
  if (MENDED) __syncthreads();
  for (int step = 0; step < n; ++step) {
    const unsigned bin = (thread_id() * n + step) * 2654435761U >> 24;
    atomicAdd(MENDED ? &bins[bin] : &counts[bin], 1);
  }
  if (MENDED) __syncthreads();
  if (MENDED) atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

KERNEL(fence_in_every_wave) {
  out[thread_id()] = grind(static_cast<float>(threadIdx.x), n);
  if (MENDED) __syncthreads();
  if (!MENDED || threadIdx.x == 0) __threadfence();
}

KERNEL(fence_in_loop) {
  float x = static_cast<float>(threadIdx.x);
  for (int step = 0; step < n; ++step) {
    out[thread_id()] = x = grind(x, 256);
    MENDED ? __threadfence_block() : __threadfence();
  }
}

KERNEL(copy_bytes) {
  using Unit = std::conditional_t<MENDED, float4, char>;
  reinterpret_cast<Unit*>(out)[thread_id()] = reinterpret_cast<const Unit*>(in)[thread_id()];
}

KERNEL(parity_of_bytes) {
  using Words = int __attribute__((ext_vector_type(4)));
  using Unit = std::conditional_t<MENDED, Words, char>;
  Unit parity = 0;
#pragma clang loop unroll(disable) vectorize(disable) interleave(disable)
  for (int i = thread_id(); i < n / static_cast<int>(sizeof(Unit)); i += threads())
    parity ^= reinterpret_cast<const Unit*>(in)[i];
  reinterpret_cast<Unit*>(out)[thread_id()] = parity;
}

KERNEL(long_ones_last) {
  const int rank = MENDED ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  out[thread_id()] = grind(static_cast<float>(threadIdx.x), 16 * rank < 15 * static_cast<int>(gridDim.x) ? n : 16 * n);
}

KERNEL(one_long) {
  const int extra = 64 * n;
  out[thread_id()] = grind(static_cast<float>(threadIdx.x), n + (MENDED            ? extra / gridDim.x
                                                                 : blockIdx.x == 0 ? extra
                                                                                   : 0));
}

using Halves = _Float16 __attribute__((ext_vector_type(4)));
using Floats = float __attribute__((ext_vector_type(4)));

/// Each wave multiplies its own tile of 16 or 32 square, from operands that are stored fragment by fragment.
KERNEL(small_matrix_tile) {
  constexpr int kSide = MENDED ? 2 : 1, kColumns = 32 / kSide;
  struct alignas(16) Pair {
    Halves first, second;
  };
  const auto* fragments = reinterpret_cast<const Pair*>(in) + threadIdx.x % 64;
  const int wave = thread_id() / 64, row = 32 + wave / kColumns * kSide, column = wave % kColumns * kSide;
  Floats sums[kSide][kSide] = {};
#pragma unroll 2
  for (int k = 0; k < n; ++k) {
    for (int i = 0; i < kSide; ++i) {
      for (int j = 0; j < kSide; ++j) {
        const Pair a = fragments[((row + i) * n + k) * 64], b = fragments[((column + j) * n + k) * 64];
        sums[i][j] = __builtin_amdgcn_mfma_f32_16x16x16f16(a.first, b.first, sums[i][j], 0, 0, 0);
        sums[i][j] = __builtin_amdgcn_mfma_f32_16x16x16f16(a.second, b.second, sums[i][j], 0, 0, 0);
      }
    }
  }
  for (int i = 0; i < kSide * kSide; ++i)
    reinterpret_cast<Floats*>(out)[i * threads() + thread_id()] = sums[i / kSide][i % kSide];
}

/// Each wave sets one or two queries against the same table.
KERNEL(one_query_a_wave) {
  constexpr int kQueries = MENDED ? 2 : 1;
  float scores[kQueries] = {};
#pragma unroll 4
  for (int step = 0; step < n; ++step) {
    const float4 v = quads(in)[step * blockDim.x + threadIdx.x];
    for (int i = 0; i < kQueries; ++i) scores[i] = scores[i] * v.x + v.y * v.z + v.w + static_cast<float>(i);
  }
  for (int i = 0; i < kQueries; ++i) out[i * threads() + thread_id()] = scores[i];
}

KERNEL(odd_and_even_lanes) {
  const auto x = static_cast<float>(threadIdx.x);
  out[thread_id()] =
      (MENDED ? threadIdx.x / 64 + blockIdx.x : threadIdx.x) % 2 == 0 ? grind(x, 4 * n) : grind_slowly(x, n);
}

KERNEL(half_waves) { out[thread_id()] = grind(static_cast<float>(threadIdx.x), n); }

__device__ __noinline__ float long_function(float x) {
#pragma nounroll
  for (int part = 0; part < (MENDED ? 128 : 1); ++part)
    asm volatile(".rept %1\nv_fma_f32 %0, %0, %0, 0.5\n.endr" : "+v"(x) : "n"(MENDED ? 192 : 24576));
  return x;
}

KERNEL(unrolled_too_far) {
  float x = static_cast<float>(threadIdx.x);
  for (int step = 0; step < n; ++step) x = long_function(x);
  out[thread_id()] = x;
}

KERNEL(lds_column) {
  __shared__ float tile[64][64 + MENDED];
  for (int row = threadIdx.x / 64; row < 64; row += 4) tile[row][threadIdx.x % 64] = static_cast<float>(row);
  __syncthreads();
  float sum = 0;
#pragma unroll 8
  for (int step = 0; step < n; ++step) sum += tile[threadIdx.x % 64][step * 7 % 64];
  out[thread_id()] = sum;
}

KERNEL(lds_off_by_one) {
  __shared__ float4 tile[1025];
  for (int i = threadIdx.x; i < 1025; i += 256) tile[i] = make_float4(i, 1, 2, 3);
  __syncthreads();
  const float* start = reinterpret_cast<float*>(tile) + (MENDED ? n / 1024 : 1 + n / 1024);
  float sum = 0;
#pragma unroll 4
  for (int step = 0; step < n; ++step) sum += sum_of(quads(start)[(step * 64 + threadIdx.x) % 1024]);
  out[thread_id()] = sum;
}

KERNEL(lds_counter) {
  __shared__ unsigned counters[256];
  counters[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll 8
  for (int step = 0; step < n; ++step) atomicAdd(&counters[MENDED ? threadIdx.x : threadIdx.x / 32], step);
  __syncthreads();
  out[thread_id()] = static_cast<float>(counters[threadIdx.x]);
}

KERNEL(row_for_each_thread) {
  float sum = 0;
#pragma nounroll
  for (int i = 0; i < n; ++i)
    sum += sum_of(quads(in)[MENDED ? i * threads() + thread_id() : thread_id() * (n + 8) + i]);
  out[thread_id()] = sum;
}

KERNEL(one_field_of_a_struct) { out[thread_id()] = sum_of(quads(in)[thread_id() * (MENDED ? 1 : 8)]); }

/// Each load leads to the next, so only more waves can overlap them.
__device__ void chase(float* out, const float* in, int steps) {
  int place = thread_id();
#pragma nounroll
  for (int step = 0; step < steps; ++step) place += threads() + static_cast<int>(in[place] * 0.25F);
  out[thread_id()] = static_cast<float>(place);
}

KERNEL(too_much_lds) { chase(out, in, n); }
KERNEL(too_few_waves) { chase(out, in, n); }
KERNEL(too_few_workgroups) { out[thread_id()] = grind(static_cast<float>(threadIdx.x), n); }

/// One workgroup in 32 has all the work, or all share it.
KERNEL(most_exit_at_once) {
  if (!MENDED && 32 * blockIdx.x >= gridDim.x) return;
  out[thread_id()] = grind(static_cast<float>(threadIdx.x), MENDED ? n / 32 : n);
}

KERNEL(one_load_at_a_time) {
  constexpr int kInFlight = MENDED ? 8 : 1;
  float sum = 0;
#pragma nounroll
  for (int step = 0; step < n; step += kInFlight) {
    float4 values[kInFlight];
    for (int i = 0; i < kInFlight; ++i) values[i] = quads(in)[(step + i) * threads() + thread_id()];
    for (const float4 value : values) sum += sum_of(value);
  }
  out[thread_id()] = sum;
}

KERNEL(one_wave_works) {
  __shared__ float parts[256];
  float x = static_cast<float>(threadIdx.x);
  for (int step = 0; step < n; ++step) {
    if (MENDED || threadIdx.x < 64) parts[threadIdx.x] = grind(x, MENDED ? 64 : 256);
    __syncthreads();
    x += parts[threadIdx.x % 64];
    __syncthreads();
  }
  out[thread_id()] = x;
}

KERNEL(tiny_workgroups) { out[thread_id()] = grind(static_cast<float>(threadIdx.x), n); }
