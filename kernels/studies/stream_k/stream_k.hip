// A persistent Stream-K GEMM on the main loop of gemm.hip, with C in f32 and zero at the start.
//
// Each workgroup takes whole tiles in strides of the grid. The last one to two rounds of tiles are instead cut into
// equal shares of k steps, one for each workgroup, and the partial tiles are added to C by atomics.
#include "../../gemm.hip"

// 1 gives each XCD a contiguous range of the work. With 0, neighbouring workgroups are on different XCDs.
#ifndef REMAP
#define REMAP 0
#endif
#ifndef XCDS
#define XCDS 8
#endif

__device__ inline unsigned worker_of(unsigned workgroup, unsigned workgroups) {
  if (!REMAP) return workgroup;
  const unsigned xcd = workgroup % XCDS;
  return xcd * (workgroups / XCDS) + min(xcd, workgroups % XCDS) + workgroup / XCDS;
}

// One instruction, where atomicAdd may be a compare-and-swap loop.
__device__ inline void add_atomically(float* sum, float value) {
  __builtin_amdgcn_global_atomic_fadd_f32((__attribute__((address_space(1))) float*)sum, value);
}

// How many of the last tiles are cut into shares.
__device__ inline unsigned streamed_tiles(unsigned tiles, unsigned steps, unsigned workers) {
  if (tiles % workers == 0) return 0;
  const unsigned streamed = min(tiles, workers + tiles % workers);
  return streamed * steps >= workers ? streamed : 0;
}

extern "C" __global__ void __launch_bounds__(kThreads)
    stream_k(const Chunk* a, const Chunk* b, float* c, unsigned m, unsigned n, unsigned k) {
  const unsigned workers = gridDim.x;
  const unsigned worker = worker_of(blockIdx.x, workers);
  const unsigned pitch = k / 8;
  const unsigned steps = pitch / kChunksPerRow;
  const unsigned tiles_across = n / kTile;
  const unsigned tiles = m / kTile * tiles_across;

  // Steps are numbered tile by tile, in row-major order.
  const auto run_steps = [&](unsigned first, unsigned count) {
    const size_t first_row = first / steps / tiles_across * kTile;
    const size_t first_column = first / steps % tiles_across * kTile;
    const unsigned first_chunk = first % steps * kChunksPerRow;
    Sums sums = {};
    accumulate(a + first_row * pitch + first_chunk, b + first_column * pitch + first_chunk, pitch, count, sums);
    __syncthreads();

    float* tile = c + first_row * n + first_column;
    if (count == steps) {
      for_each_output(sums, n, [&](Float4 four, size_t offset) { *reinterpret_cast<Float4*>(tile + offset) = four; });
    } else {
      for_each_output(sums, n, [&](Float4 four, size_t offset) {
        for (unsigned i = 0; i < 4; ++i) add_atomically(tile + offset + i, four[i]);
      });
    }
  };

  const unsigned streamed = streamed_tiles(tiles, steps, workers);
  const unsigned whole = tiles - streamed;
  for (unsigned tile = worker; tile < whole; tile += workers) run_steps(tile * steps, steps);

  const unsigned each = streamed * steps / workers;
  const unsigned longer = streamed * steps % workers;
  unsigned step = whole * steps + worker * each + min(worker, longer);
  const unsigned end = step + each + (worker < longer);
  while (step < end) {
    const unsigned count = min(end - step, steps - step % steps);
    run_steps(step, count);
    step += count;
  }
}
