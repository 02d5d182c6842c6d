// Cycles for each v_fma_mixlo_f16, which stands for the vector instructions that may take two issue slots.
#include "probe.h"

extern "C" __global__ void __launch_bounds__(64) valu_timing(float* readings) {
  unsigned first = 0, second = 0;
  record_samples(readings, [&](unsigned) {
    return cycles_per_step([&] {
             asm volatile(REPEATED("v_fma_mixlo_f16 %0, %2, %2, %2\nv_fma_mixlo_f16 %1, %2, %2, %2") "s_nop 0"
                          : "+v"(first), "+v"(second)
                          : "v"(1.0F));
           }) /
           2;
  });
}
