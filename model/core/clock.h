// The shader clock, which falls when a kernel draws more power than the GPU may.
#pragma once

#include "model/machine/basics.h"
#include "model/machine/memory_values.h"

namespace cdnasim {

/// The work that takes most of a kernel's energy.
struct Activity {
  double products_32_bit = 0, products_16_bit = 0, products_8_bit = 0, products_4_bit = 0, products_int8 = 0;
  double lds_bytes = 0, l2_bytes = 0, hbm_bytes = 0;

  void add_products(int input_bits, bool integer, double products);
};

double energy_pj(const MemoryValues::Power& power, const Activity& activity);

/// For a kernel that spends `picojoules` in `cycles`, launched again and again.
double sustained_mhz(const MemoryValues& values, double picojoules, Cycle cycles);

}  // namespace cdnasim
