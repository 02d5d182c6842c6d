// Kernels of many kinds, for holding sampled runs against full ones. All take blocks of 256 threads.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void __launch_bounds__(256)

using Half4 = _Float16 __attribute__((ext_vector_type(4)));
using Float4 = float __attribute__((ext_vector_type(4)));

__device__ inline size_t thread() { return size_t{blockIdx.x} * 256 + threadIdx.x; }

__device__ inline unsigned scrambled(unsigned value) {
  value = (value ^ value >> 16) * 0x45D9F3B;
  value = (value ^ value >> 16) * 0x45D9F3B;
  return value ^ value >> 16;
}

__device__ inline float wave_sum(float value) {
  for (int distance = 32; distance > 0; distance /= 2) value += __shfl_xor(value, distance);
  return value;
}

__device__ inline float churn(float value, unsigned steps) {
#pragma unroll 8
  for (unsigned step = 0; step < steps; ++step) value = value * value + 0.5F;
  return value;
}

// The sum of `length` elements from `first` on, in a table of `mask` + 1.
__device__ inline float sum_of_row(const float* table, unsigned mask, unsigned first, unsigned length) {
  float sum = 0;
  for (unsigned i = threadIdx.x; i < length; i += 256) sum += table[(first + i) & mask];
  return sum;
}

__device__ inline void add_atomically(int* sum, int value) {
  __hip_atomic_fetch_add(sum, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

KERNEL copy(const Float4* in, Float4* out) { out[thread()] = in[thread()]; }

KERNEL triad(const float* a, const float* b, float* c) { c[thread()] = a[thread()] + 3 * b[thread()]; }

KERNEL scale_in_strides(Float4* data, unsigned count) {
  for (size_t i = thread(); i < count; i += size_t{gridDim.x} * 256) data[i] *= 2;
}

KERNEL softmax(const float* in, float* out, unsigned columns) {
  __shared__ float partial[4];
  const size_t row = size_t{blockIdx.x} * columns;
  float sum = 0;
  for (unsigned i = threadIdx.x; i < columns; i += 256) sum += __expf(in[row + i]);
  sum = wave_sum(sum);
  if (threadIdx.x % 64 == 0) partial[threadIdx.x / 64] = sum;
  __syncthreads();
  const float scale = 1 / (partial[0] + partial[1] + partial[2] + partial[3]);
  for (unsigned i = threadIdx.x; i < columns; i += 256) out[row + i] = __expf(in[row + i]) * scale;
}

// Rows are `shortest` long, plus up to `spread`; row `heavy` is `heavy_length` long.
KERNEL rows(const float* table, float* out, unsigned mask, unsigned shortest, unsigned spread, unsigned heavy,
            unsigned heavy_length) {
  const unsigned length = blockIdx.x == heavy ? heavy_length : shortest + scrambled(blockIdx.x) % (spread + 1);
  out[thread()] = sum_of_row(table, mask, blockIdx.x * shortest, length);
}

// Each wave has a row of its own length.
KERNEL wave_rows(const float* table, float* out, unsigned mask, unsigned longest) {
  const unsigned row = thread() / 64;
  float sum = 0;
  for (unsigned i = threadIdx.x % 64; i < scrambled(row) % longest; i += 64) sum += table[(row * longest + i) & mask];
  out[thread()] = sum;
}

KERNEL stencil_2d(const float* in, float* out, unsigned width) {
  const size_t at = thread() + width;
  out[at] = in[at] + in[at - 1] + in[at + 1] + in[at - width] + in[at + width];
}

// Each thread walks up a column of planes.
KERNEL stencil_3d(const float* in, float* out, unsigned width, unsigned planes) {
  const size_t plane = size_t{gridDim.x} * 256;
  size_t at = thread() + plane;
  for (unsigned z = 0; z < planes; ++z, at += plane)
    out[at] = in[at - 1] + in[at + 1] + in[at - width] + in[at + width] + in[at - plane] + in[at + plane];
}

KERNEL transpose(const float* in, float* out, unsigned size) {
  __shared__ float tile[32][32];
  const size_t x = blockIdx.x % (size / 32) * 32, y = blockIdx.x / (size / 32) * 32;
  const unsigned column = threadIdx.x % 32;
  for (unsigned row = threadIdx.x / 32; row < 32; row += 8) tile[row][column] = in[(y + row) * size + x + column];
  __syncthreads();
  for (unsigned row = threadIdx.x / 32; row < 32; row += 8) out[(x + row) * size + y + column] = tile[column][row];
}

// One row for each thread, so every lane is on a line of its own.
KERNEL matrix_vector(const float* matrix, const float* vector, float* out, unsigned columns) {
  float sum = 0;
  for (unsigned i = 0; i < columns; ++i) sum += matrix[thread() * (columns + 32) + i] * vector[i];
  out[thread()] = sum;
}

KERNEL embedding(const unsigned* indices, const Float4* table, Float4* out, unsigned mask) {
  out[thread()] = table[size_t{indices[blockIdx.x] & mask} * 256 + threadIdx.x];
}

KERNEL gather(const unsigned* indices, const float* table, float* out, unsigned mask) {
  out[thread()] = table[indices[thread()] & mask];
}

// Workgroups from `first` up to `last` add to one word, and the others each to their own.
KERNEL atomic_sum(const float* in, int* sums, unsigned first, unsigned last) {
  const float sum = wave_sum(in[thread()]);
  const bool shared = blockIdx.x >= first && blockIdx.x < last;
  if (threadIdx.x % 64 == 0) add_atomically(&sums[shared ? 0 : blockIdx.x * 32], static_cast<int>(sum));
}

KERNEL histogram(const unsigned* values, int* bins, unsigned mask) {
  add_atomically(&bins[values[thread()] & mask], 1);
}

KERNEL arithmetic(float* data, unsigned steps, unsigned heavy, unsigned heavy_steps) {
  data[thread()] = churn(data[thread()], blockIdx.x == heavy ? heavy_steps : steps);
}

// Bands of `band` workgroups compute and stream in turn.
KERNEL bands(const float* table, float* out, unsigned mask, unsigned band) {
  const bool computes = blockIdx.x / band % 2 == 0;
  out[thread()] = computes ? churn(threadIdx.x, 256) : sum_of_row(table, mask, blockIdx.x * 4096, 4096);
}

// Workgroups from `first` up to `last` have bank conflicts.
KERNEL exchange(float* data, unsigned first, unsigned last) {
  __shared__ float cells[8192];
  const unsigned stride = blockIdx.x >= first && blockIdx.x < last ? 32 : 1;
  float value = data[thread()];
#pragma unroll 1
  for (int turn = 0; turn < 24; ++turn) {
    cells[threadIdx.x * stride] = value;
    __syncthreads();
    value += cells[(threadIdx.x ^ 3) * stride];
    __syncthreads();
  }
  data[thread()] = value;
}

// As causal attention: block q of a head goes through its first q + 1 blocks of keys.
KERNEL causal(const Half4* keys, Float4* out, unsigned blocks) {
  __shared__ Half4 tile[1024];
  const Half4* head = keys + size_t{blockIdx.x / blocks} * blocks * 1024;
  Float4 sums[4] = {};
  for (unsigned block = 0; block <= blockIdx.x % blocks; ++block) {
    for (unsigned i = threadIdx.x; i < 1024; i += 256) tile[i] = head[block * 1024 + i];
    __syncthreads();
    for (unsigned i = 0; i < 16; ++i) {
      const Half4 key = tile[64 * i + threadIdx.x % 64];
      sums[i % 4] = __builtin_amdgcn_mfma_f32_16x16x16f16(key, key, sums[i % 4], 0, 0, 0);
    }
    for (Float4& sum : sums) sum[0] = __expf(sum[0]);
    __syncthreads();
  }
  out[thread()] = sums[0] + sums[1] + sums[2] + sums[3];
}
