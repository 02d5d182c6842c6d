// Step 1 of docs/guide/tutorial.md: transposes a square matrix directly. The stores are not coalesced.
#include <hip/hip_runtime.h>

constexpr unsigned kTile = 32;
constexpr unsigned kBlockRows = 8;

extern "C" __global__ void transpose(const float* __restrict__ in, float* __restrict__ out, unsigned size) {
  const unsigned first_row = blockIdx.y * kTile;
  const unsigned first_column = blockIdx.x * kTile;
  const unsigned x = threadIdx.x;

  for (unsigned i = 0; i < kTile; i += kBlockRows) {
    const unsigned y = threadIdx.y + i;
    out[(first_column + x) * size + first_row + y] = in[(first_row + y) * size + first_column + x];
  }
}
