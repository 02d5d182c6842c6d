// Transposes a square matrix through LDS, one 32x32 tile for each workgroup of 32x32 threads.
//
// The tile is written by rows and read by columns. With a PITCH of 32 floats a whole column lies in one LDS bank;
// with 33 it covers all of them.
#include <hip/hip_runtime.h>

#ifndef PITCH
#define PITCH 32
#endif

constexpr unsigned kTile = 32;
static_assert(PITCH >= kTile, "PITCH must be at least 32, the width of a tile");

extern "C" __global__ void transpose(const float* in, float* out, unsigned size) {
  __shared__ float tile[kTile][PITCH];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned first_row = blockIdx.y * kTile;
  const unsigned first_column = blockIdx.x * kTile;

  tile[y][x] = in[(first_row + y) * size + first_column + x];
  __syncthreads();
  const float value = tile[x][y];
  out[(first_column + y) * size + first_row + x] = value;
}
