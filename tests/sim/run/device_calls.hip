// What a kernel asks of the runtime.
#include <cassert>

#include <hip/hip_runtime.h>
// After the runtime, as HIP 5 needs it.
#include <hip/hip_cooperative_groups.h>

extern "C" __global__ void formats(int* returned, int number, double real, const char* word) {
  *returned = printf("%d %5u|%-4x|%hhd %lld %.3f %e %c %s %8.2s|%*d 100%%\n", number, number, 255, 0x1FF, 1LL << 40,
                     real, real, 'k', word, word, 4, 7);
}

extern "C" __global__ void roll_call(const float* x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x % 32 == 0) printf("%d %g\n", i, x[i] * 2 + i);
}

extern "C" __global__ void bounded(int* out, int limit) {
  if (threadIdx.x == 0) printf("before\n");
  __syncthreads();
  out[threadIdx.x] = 1;
  assert(threadIdx.x < limit);
}

extern "C" __global__ void build(int** blocks, unsigned long count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int* block = blocks[i] = static_cast<int*>(malloc(count * sizeof(int)));
  if (block != nullptr) block[0] = block[count - 1] = i;
}

extern "C" __global__ void release(int** blocks, unsigned long count, int* sums) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  sums[i] = blocks[i][0] + blocks[i][count - 1];
  free(blocks[i]);
}

/// Each round passes every value on to the next workgroup.
extern "C" __global__ void pass_on(int* values, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  int value = i;
  for (int round = 0; round < rounds; ++round) {
    values[i] = value;
    cooperative_groups::this_grid().sync();
    value = values[(i + blockDim.x) % n];
    cooperative_groups::this_grid().sync();
  }
  values[i] = value;
}

extern "C" __global__ void wrap(unsigned* counters) {
  atomicInc(counters, 9);
  atomicDec(counters + 1, 9);
}
