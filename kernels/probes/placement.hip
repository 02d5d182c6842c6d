// Where each workgroup runs. The readings are XCC_ID and HW_ID, a pair for each workgroup. The launch asks for so much
// LDS, and a workgroup sleeps so long, that every CU is needed.
#include "probe.h"

extern "C" __global__ void __launch_bounds__(64) placement(Dwords2* readings) {
  unsigned xcd, id;
  asm volatile("s_getreg_b32 %0, hwreg(HW_REG_XCC_ID, 0, 4)\ns_getreg_b32 %1, hwreg(HW_REG_HW_ID)\ns_sleep 127"
               : "=s"(xcd), "=s"(id));
  if (threadIdx.x == 0) readings[blockIdx.x] = Dwords2{xcd, id};
}
