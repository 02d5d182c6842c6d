// Step 2 of docs/guide/tutorial.md: a tile in LDS coalesces the stores. WRONG on purpose: it lacks a barrier.
#include <hip/hip_runtime.h>

constexpr unsigned kTile = 32;
constexpr unsigned kBlockRows = 8;

extern "C" __global__ void transpose(const float* __restrict__ in, float* __restrict__ out, unsigned size) {
  __shared__ float tile[kTile][kTile];
  const unsigned first_row = blockIdx.y * kTile;
  const unsigned first_column = blockIdx.x * kTile;
  const unsigned x = threadIdx.x;

  for (unsigned i = 0; i < kTile; i += kBlockRows) {
    const unsigned y = threadIdx.y + i;
    tile[y][x] = in[(first_row + y) * size + first_column + x];
  }
  for (unsigned i = 0; i < kTile; i += kBlockRows) {
    const unsigned y = threadIdx.y + i;
    out[(first_column + y) * size + first_row + x] = tile[x][y];
  }
}
