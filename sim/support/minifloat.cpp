#include "sim/support/minifloat.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cdnasim {
namespace {

using enum Minifloat::Specials;

std::uint32_t sign_bit(const Minifloat& format) { return 1U << (format.bits() - 1); }

std::uint32_t largest_finite(const Minifloat& format) {
  const std::uint32_t ones = sign_bit(format) - 1;
  if (format.specials == Ieee) return ones - (1U << format.mantissa_bits);
  return format.specials == NanOnly ? ones - 1 : ones;
}

std::uint32_t not_a_number(const Minifloat& format, std::uint32_t sign) {
  if (format.specials == Fnuz) return sign_bit(format);
  if (format.specials == Ieee) return sign | (largest_finite(format) + 1) | 1U << (format.mantissa_bits - 1);
  return sign | (sign_bit(format) - 1);
}

}  // namespace

float Minifloat::decode(std::uint32_t pattern) const {
  const float sign = (pattern & sign_bit(*this)) != 0 ? -1.0F : 1.0F;
  const std::uint32_t magnitude = pattern & (sign_bit(*this) - 1);
  if (specials == Ieee && magnitude == largest_finite(*this) + 1) return sign * std::numeric_limits<float>::infinity();
  if (magnitude > largest_finite(*this) || (specials == Fnuz && sign < 0 && magnitude == 0)) {
    return std::copysign(std::numeric_limits<float>::quiet_NaN(), sign);
  }
  const int exponent = std::max(1, static_cast<int>(magnitude >> mantissa_bits));
  const std::uint32_t significand = magnitude - ((exponent - 1U) << mantissa_bits);
  return sign * std::ldexp(static_cast<float>(significand), exponent - bias - mantissa_bits);
}

std::uint32_t Minifloat::encode(double value, bool saturate) const {
  const std::uint32_t sign = std::signbit(value) ? sign_bit(*this) : 0;
  if (std::isnan(value)) return not_a_number(*this, sign);

  std::uint64_t magnitude = std::numeric_limits<std::uint64_t>::max();
  if (std::isfinite(value)) {
    const int exponent = value == 0 ? 1 : std::max(1, std::ilogb(value) + bias);
    // A significand that rounds up to the next power of two carries into the exponent by itself.
    const double significand = std::nearbyint(std::ldexp(std::fabs(value), bias + mantissa_bits - exponent));
    magnitude = (static_cast<std::uint64_t>(exponent - 1) << mantissa_bits) + static_cast<std::uint64_t>(significand);
  }
  if (magnitude == 0 && specials == Fnuz) return 0;
  if (magnitude <= largest_finite(*this)) return sign | static_cast<std::uint32_t>(magnitude);
  if (saturate || specials == None) return sign | largest_finite(*this);
  return specials == Ieee ? sign | (largest_finite(*this) + 1) : not_a_number(*this, sign);
}

}  // namespace cdnasim
