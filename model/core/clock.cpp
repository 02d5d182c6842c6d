#include "model/core/clock.h"

#include <cmath>

namespace cdnasim {

void Activity::add_products(int input_bits, bool integer, double products) {
  if (integer) {
    products_int8 += products;
  } else if (input_bits >= 32) {
    products_32_bit += products;
  } else if (input_bits == 16) {
    products_16_bit += products;
  } else {
    (input_bits == 8 ? products_8_bit : products_4_bit) += products;
  }
}

double energy_pj(const MemoryValues::Power& power, const Activity& activity) {
  return activity.products_32_bit * power.product_pj_32_bit + activity.products_16_bit * power.product_pj_16_bit +
         activity.products_8_bit * power.product_pj_8_bit + activity.products_4_bit * power.product_pj_4_bit +
         activity.products_int8 * power.product_pj_int8 + activity.lds_bytes * power.lds_pj_per_byte +
         activity.l2_bytes * power.l2_pj_per_byte + activity.hbm_bytes * power.hbm_pj_per_byte;
}

double sustained_mhz(const MemoryValues& values, double picojoules, Cycle cycles) {
  const MemoryValues::Clock& clock = values.clock;
  if (clock.mhz > 0) return clock.mhz;
  const double us_at_peak = static_cast<double>(cycles) / clock.peak_mhz + clock.launch_us;
  const double watts_at_peak = picojoules / us_at_peak / 1e6;
  if (watts_at_peak <= values.power.budget_w) return clock.peak_mhz;
  // Voltage falls with the clock, so power falls faster than it does.
  return clock.peak_mhz * std::sqrt(values.power.budget_w / watts_at_peak);
}

}  // namespace cdnasim
