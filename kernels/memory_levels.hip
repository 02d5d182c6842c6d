// Latency and bandwidth of the level that holds `bytes`. The buffer must be all zeros.
#include <hip/hip_runtime.h>

// One lane loads a dword of each line, and each address depends on the load before.
extern "C" __global__ void chase(char* buffer, unsigned bytes, unsigned passes) {
  unsigned loaded = threadIdx.x;
  for (unsigned pass = 0; pass < passes; ++pass) {
    for (unsigned first = 0; first < bytes; first += 16 * 128) {
#pragma unroll
      for (unsigned line = 0; line < 16; ++line)
        loaded = *reinterpret_cast<unsigned*>(buffer + first + loaded + line * 128);
    }
  }
  if (loaded != 0) *buffer = 1;
}

// Each workgroup of 1,024 threads reads `bytes` of its own, again and again.
extern "C" __global__ void __launch_bounds__(1024) stream(char* buffer, unsigned bytes, unsigned passes) {
  using Quad = unsigned __attribute__((ext_vector_type(4)));
  const char* own = buffer + size_t{blockIdx.x} * bytes;
  for (unsigned pass = 0; pass < passes; ++pass) {
    for (unsigned offset = threadIdx.x * sizeof(Quad); offset < bytes; offset += 1024 * sizeof(Quad)) {
      // Nothing waits for the data, so only the memory path sets the rate.
      asm volatile("global_load_dwordx4 v[60:63], %0, %1" : : "v"(offset), "s"(own) : "v60", "v61", "v62", "v63");
      __builtin_amdgcn_s_barrier();
    }
  }
  asm volatile("s_waitcnt vmcnt(0)");
}
