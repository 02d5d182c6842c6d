// Copies one double in each thread. It has the name and the launch of the kernel in rocprof-compute's test
// recordings, so that `cdnasim validate` can be tried on their counters.
#include <hip/hip_runtime.h>

__global__ void vecCopy(const double* in, double* out, unsigned count) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) out[index] = in[index];
}
