// C = A times B transposed, in f16 with f32 accumulation. A is m x k, B is n x k and C is m x n, all row-major.
// m and n are multiples of 128 and k of 64; the grid is n / 128 by m / 128.
//
// Four waves share a 128x128 tile of C and walk k in steps of 64. While they multiply one step out of one LDS buffer,
// they write the next into the other, and fetch the one after that from memory.
#include <hip/hip_runtime.h>

// How many rows in turn share a permutation of their 16-byte chunks in LDS; 0 leaves the chunks in order.
// 1 has no bank conflicts on either target, and 2 has none on gfx950 only.
#ifndef SWIZZLE
#define SWIZZLE 1
#endif
static_assert(SWIZZLE == 0 || SWIZZLE == 1 || SWIZZLE == 2, "SWIZZLE must be 0, 1 or 2");

using Half4 = _Float16 __attribute__((ext_vector_type(4)));
using Chunk = _Float16 __attribute__((ext_vector_type(8)));
using Float4 = float __attribute__((ext_vector_type(4)));

constexpr unsigned kThreads = 256;
constexpr unsigned kTile = 128;
constexpr unsigned kChunksPerRow = 8;  // One step of k.
constexpr unsigned kRowsPerPass = kThreads / kChunksPerRow;
constexpr unsigned kPasses = kTile / kRowsPerPass;
constexpr unsigned kBlocks = 4;  // Each wave owns 4x4 blocks of 16x16.

using Sums = Float4[kBlocks][kBlocks];

struct Tile {
  Chunk chunks[kTile][kChunksPerRow];
};

__device__ inline unsigned swizzled(unsigned row, unsigned chunk) {
#if SWIZZLE
  chunk ^= row / SWIZZLE % kChunksPerRow;
#endif
  return chunk;
}

// Carries one thread's share of an operand's tile from memory to LDS.
struct Stager {
  const Chunk* matrix;  // The tile's first row.
  unsigned pitch;       // In chunks.
  unsigned row = threadIdx.x / kChunksPerRow;
  unsigned chunk = threadIdx.x % kChunksPerRow;
  Chunk held[kPasses];

  __device__ void fetch(unsigned step) {
    const Chunk* first = matrix + step * kChunksPerRow;
    for (unsigned pass = 0; pass < kPasses; ++pass) held[pass] = first[(row + pass * kRowsPerPass) * pitch + chunk];
  }

  __device__ void store(Tile& tile) const {
    for (unsigned pass = 0; pass < kPasses; ++pass) {
      tile.chunks[row + pass * kRowsPerPass][swizzled(row, chunk)] = held[pass];
    }
  }
};

// One wave's 64 rows of an operand, 32 deep, in the lane order of the MFMA.
struct Fragments {
  Chunk blocks[kBlocks];

  __device__ void read(const Tile& tile, unsigned first_row, unsigned half) {
    const unsigned row = threadIdx.x % 16;
    const unsigned chunk = swizzled(row, 4 * half + threadIdx.x % 64 / 16);
    for (unsigned block = 0; block < kBlocks; ++block) blocks[block] = tile.chunks[first_row + 16 * block + row][chunk];
  }
};

// B comes first, so that each lane ends with four neighbouring columns of C.
__device__ inline void multiply(const Fragments& a, const Fragments& b, Sums& sums) {
  for (unsigned i = 0; i < kBlocks; ++i) {
    for (unsigned j = 0; j < kBlocks; ++j) {
#ifdef __gfx950__
      sums[i][j] = __builtin_amdgcn_mfma_f32_16x16x32_f16(b.blocks[j], a.blocks[i], sums[i][j], 0, 0, 0);
#else
      sums[i][j] = __builtin_amdgcn_mfma_f32_16x16x16f16(b.blocks[j].lo, a.blocks[i].lo, sums[i][j], 0, 0, 0);
      sums[i][j] = __builtin_amdgcn_mfma_f32_16x16x16f16(b.blocks[j].hi, a.blocks[i].hi, sums[i][j], 0, 0, 0);
#endif
    }
  }
}

// Asks the compiler to place `Count` instructions of one kind next, each followed by MFMAs that hide its cost.
enum Kind { Mfma = 0x8, GlobalLoad = 0x20, LdsRead = 0x100, LdsWrite = 0x200 };

template <Kind What, int Count, int Mfmas>
__device__ inline void interleave() {
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    __builtin_amdgcn_sched_group_barrier(What, 1, 0);
    __builtin_amdgcn_sched_group_barrier(Mfma, Mfmas, 0);
  }
}

#ifdef __gfx950__
constexpr int kMfmasPerBlock = 1;
#else
constexpr int kMfmasPerBlock = 2;
#endif

__device__ inline unsigned wave_row() { return threadIdx.x / 128 * 64; }
__device__ inline unsigned wave_column() { return threadIdx.x / 64 % 2 * 64; }

// Adds `steps` steps of k to the wave's sums. `a` and `b` point at the first step of the tile's first rows.
__device__ inline void accumulate(const Chunk* a, const Chunk* b, unsigned pitch, unsigned steps, Sums& sums) {
  __shared__ Tile a_tiles[2], b_tiles[2];
  Stager a_stager{a, pitch}, b_stager{b, pitch};
  Fragments a_fragments[2], b_fragments[2];
  const auto fetch = [&](unsigned step) {
    // Past the end, fetching the last step again is cheaper than a branch.
    a_stager.fetch(min(step, steps - 1));
    b_stager.fetch(min(step, steps - 1));
  };
  const auto store = [&](unsigned step) {
    a_stager.store(a_tiles[step % 2]);
    b_stager.store(b_tiles[step % 2]);
  };
  const auto read = [&](unsigned step, unsigned half) {
    a_fragments[half].read(a_tiles[step % 2], wave_row(), half);
    b_fragments[half].read(b_tiles[step % 2], wave_column(), half);
  };

  fetch(0);
  store(0);
  fetch(1);
  __syncthreads();
  read(0, 0);

  for (unsigned step = 0; step < steps; ++step) {
    read(step, 1);
    store(step + 1);
    multiply(a_fragments[0], b_fragments[0], sums);
    interleave<LdsRead, 8, kMfmasPerBlock / 2>();
    interleave<LdsWrite, 8, kMfmasPerBlock>();
    __builtin_amdgcn_sched_barrier(0);
    __syncthreads();

    fetch(step + 2);
    read(step + 1, 0);
    multiply(a_fragments[1], b_fragments[1], sums);
    interleave<GlobalLoad, 8, 1>();
    interleave<LdsRead, 8, 1>();
    __builtin_amdgcn_sched_barrier(0);
  }
}

// Calls `emit` with each four sums of the lane, and their offset from the first element of the tile of C.
template <class Emit>
__device__ inline void for_each_output(const Sums& sums, unsigned n, Emit emit) {
  const unsigned row = wave_row() + threadIdx.x % 16;
  const unsigned column = wave_column() + threadIdx.x % 64 / 16 * 4;
  for (unsigned i = 0; i < kBlocks; ++i) {
    const size_t first = size_t{row + 16 * i} * n + column;
    for (unsigned j = 0; j < kBlocks; ++j) emit(sums[i][j], first + 16 * j);
  }
}

extern "C" __global__ void __launch_bounds__(kThreads)
    gemm(const Chunk* a, const Chunk* b, _Float16* c, unsigned n, unsigned k) {
  const size_t first_row = blockIdx.y * kTile;
  const size_t first_column = blockIdx.x * kTile;
  const unsigned pitch = k / 8;
  Sums sums = {};
  accumulate(a + first_row * pitch, b + first_column * pitch, pitch, pitch / kChunksPerRow, sums);

  _Float16* tile = c + first_row * n + first_column;
  for_each_output(sums, n, [&](Float4 four, size_t offset) {
    *reinterpret_cast<Half4*>(tile + offset) = __builtin_convertvector(four, Half4);
  });
}
