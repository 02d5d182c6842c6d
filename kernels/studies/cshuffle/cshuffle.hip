// A GEMM epilogue in the manner of CK_TILE's CShuffle. The tile of C goes through LDS piece by piece: each value is
// stored from the MFMA's layout, and rows are read back as 16-byte vectors and written to memory.
//
// The block is [64, waves along N, waves along M], with four waves in all. One MFMA gives each block of C, so
// A and B are as deep as it is: C = A times B transposed, all row-major.
#include <hip/hip_runtime.h>

#define PLAIN 0
#define ROW_XOR 1  // Element (m, n) goes to row m ^ (n & 1).
#define PADDED 2   // Each row is 16 bytes longer.
#define LINES \
  3  // As CK_TILE merged it: rows fill lines as wide as the banks, and on gfx950 each line is 4 bytes longer.

#ifndef LAYOUT
#define LAYOUT PLAIN
#endif
#ifndef BITS
#define BITS 16  // Of an element of C: f16, or the target's E4M3.
#endif
#ifndef EDGE
#define EDGE 16  // Of the MFMA: 16 or 32.
#endif

constexpr unsigned kWaves = 4;
constexpr unsigned kPieces = 4;  // Along N.
constexpr unsigned kBytes = BITS / 8;
constexpr unsigned kDepth = 256 / EDGE;
constexpr unsigned kValues = EDGE * EDGE / 64;  // In each lane.
constexpr unsigned kVectorBytes = 16;
constexpr unsigned kRepeats = kValues * kBytes > kVectorBytes ? kValues* kBytes / kVectorBytes : 1;  // Along M.
#ifdef __gfx950__
constexpr unsigned kLineBytes = 256;
constexpr unsigned kLinePadding = 4;
#else
constexpr unsigned kLineBytes = 128;
constexpr unsigned kLinePadding = 0;
#endif
constexpr unsigned kPadding = LAYOUT == PADDED ? kVectorBytes : LAYOUT == LINES ? kLinePadding : 0;

using Half4 = _Float16 __attribute__((ext_vector_type(4)));
using Block = float __attribute__((ext_vector_type(kValues)));
using Vector = unsigned __attribute__((ext_vector_type(4)));
using StoredVector[[gnu::aligned(kPadding % kVectorBytes == 0 ? kVectorBytes : kPadding)]] = Vector;

__device__ inline Block multiply(const Half4* a, const Half4* b) {
  const unsigned index = threadIdx.x % EDGE * (kDepth / 4) + threadIdx.x / EDGE;
#if EDGE == 16
  return __builtin_amdgcn_mfma_f32_16x16x16f16(a[index], b[index], Block{}, 0, 0, 0);
#else
  return __builtin_amdgcn_mfma_f32_32x32x8f16(a[index], b[index], Block{}, 0, 0, 0);
#endif
}

__device__ inline void store_element(char* place, float value) {
#if BITS == 16
  *reinterpret_cast<_Float16*>(place) = value;
#else
  *place = __builtin_amdgcn_cvt_pk_fp8_f32(value, value, 0, false);
#endif
}

__device__ inline unsigned row_start(unsigned row, unsigned row_bytes) {
  const unsigned rows_in_line = LAYOUT == LINES && row_bytes < kLineBytes ? kLineBytes / row_bytes : 1;
  return row * row_bytes + (row >> __builtin_ctz(rows_in_line)) * kPadding;
}

__device__ inline Vector read_vector(const char* piece, unsigned row_bytes, unsigned row, unsigned byte) {
  const auto from = [&](unsigned stored_row) -> Vector {
    return *reinterpret_cast<const StoredVector*>(piece + row_start(stored_row, row_bytes) + byte);
  };
  if (LAYOUT != ROW_XOR) return from(row);

  // The odd columns lie in the neighbouring row, so one vector takes two reads.
  constexpr unsigned kEvenColumns = BITS == 16 ? 0x0000FFFF : 0x00FF00FF;
  return (from(row) & kEvenColumns) | (from(row ^ 1) & ~kEvenColumns);
}

extern "C" __global__ void __launch_bounds__(64 * kWaves) cshuffle(const Half4* a, const Half4* b, char* c) {
  __shared__ __attribute__((aligned(16))) char piece[kWaves * kRepeats * EDGE * (EDGE * kBytes + kPadding)];
  const unsigned lane = threadIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * 64 + lane;
  const unsigned row_bytes = blockDim.y * EDGE * kBytes;

  for (unsigned number = 0; number < kPieces; ++number) {
    for (unsigned repeat = 0; repeat < kRepeats; ++repeat) {
      const unsigned first_row = (repeat * blockDim.z + threadIdx.z) * EDGE;
      const unsigned first_column = threadIdx.y * EDGE;
      const Block block =
          multiply(a + first_row * kDepth / 4, b + (number * blockDim.y * EDGE + first_column) * kDepth / 4);
      const unsigned column = first_column + lane % EDGE;
      for (unsigned value = 0; value < kValues; ++value) {
        const unsigned row = first_row + value / 4 * 8 + lane / EDGE * 4 + value % 4;
        const unsigned stored_row = LAYOUT == ROW_XOR ? row ^ (column & 1) : row;
        store_element(piece + row_start(stored_row, row_bytes) + column * kBytes, block[value]);
      }
    }
    __syncthreads();

    constexpr unsigned kPieceBytes = kWaves * kRepeats * EDGE * EDGE * kBytes;
    for (unsigned offset = thread * kVectorBytes; offset < kPieceBytes; offset += 64 * kWaves * kVectorBytes) {
      const unsigned row = offset >> __builtin_ctz(row_bytes);
      const unsigned byte = offset & (row_bytes - 1);
      *reinterpret_cast<Vector*>(c + (row * kPieces + number) * row_bytes + byte) =
          read_vector(piece, row_bytes, row, byte);
    }
    __syncthreads();
  }
}
