// Latency and bandwidth of the level that holds `bytes`.
#include <hip/hip_runtime.h>

// One lane loads 8 bytes of each line, as a pointer chase does, and waits for each.
extern "C" __global__ void chase(char* buffer, unsigned bytes, unsigned passes) {
  for (unsigned pass = 0; pass < passes; ++pass) {
    for (unsigned first = 0; first < bytes; first += 16 * 128) {
#pragma unroll
      for (unsigned line = 0; line < 16; ++line) {
        asm volatile("global_load_dwordx2 v[60:61], %0, %1 offset:%2\ns_waitcnt vmcnt(0)"
                     :
                     : "v"(first), "s"(buffer), "n"(line * 128)
                     : "v60", "v61");
      }
    }
  }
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
