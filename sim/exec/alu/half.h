// The 16-bit floats, converted without branches so that lane loops vectorise.
#pragma once

#include "sim/exec/alu/mode.h"

namespace cdnasim::alu {

/// An f16 operand or result, computed as a double. That is wide enough for the one rounding, on the way back to
/// the register, to give the exact result of every arithmetic operation.
struct F16 {
  static constexpr Type kType{Type::Number::Float, 16};

  constexpr F16(double number) : value(number) {}
  constexpr operator double() const { return value; }

  double value;
};

/// An operand or result that a row takes apart itself.
template <Type::Number kNumber, int kElementBits, int kElements>
struct Raw {
  static constexpr Type kType{kNumber, kElementBits, kElements};
  U32 bits;
};

using F16Bits = Raw<Type::Number::Float, 16, 1>;
using F16Pair = Raw<Type::Number::Float, 16, 2>;
using Bf16Bits = Raw<Type::Number::BFloat, 16, 1>;
using Bf16Pair = Raw<Type::Number::BFloat, 16, 2>;

inline constexpr U32 kF16Infinity = 0x7c00;

/// A signalling NaN stays one.
inline double from_f16(U16 bits) {
  const U64 magnitude = bits & 0x7fff;
  const U64 finite = std::bit_cast<U64>(std::bit_cast<double>(magnitude << 42) * 0x1p1008);
  const U64 special = magnitude << 42 | U64{0x7ff} << 52;
  return std::bit_cast<double>((magnitude >= kF16Infinity ? special : finite) | U64{bits} >> 15 << 63);
}

/// The host must be rounding as `context` says.
inline U16 to_f16(double value, const Context& context) {
  constexpr I64 kSmallestExponent = 1023 - 14;
  constexpr I64 kInfinity = I64{0x7ff} << 52;
  const U64 sign = std::bit_cast<U64>(value) >> 63;
  const I64 magnitude = std::bit_cast<I64>(value) & std::numeric_limits<I64>::max();
  const I64 exponent = std::clamp<I64>(magnitude >> 52, kSmallestExponent, 1023 + 16);

  // Adding a number whose last place is that of the result makes the host round, and leaves the significand below.
  const U64 anchor = sign << 63 | (exponent + 42) << 52;
  const I64 significand = std::bit_cast<U64>(value + std::bit_cast<double>(anchor)) - anchor;
  const I64 rounded = ((exponent - kSmallestExponent) << 10) + significand;

  const Rounding outward = sign != 0 ? Rounding::Down : Rounding::Up;
  const bool reaches_infinity =
      !context.has(kFp16Overflow) && (context.rounding == Rounding::NearestEven || context.rounding == outward);
  const I64 finite = std::min<I64>(rounded, reaches_infinity ? kF16Infinity : kF16Infinity - 1);
  const I64 special = magnitude == kInfinity ? kF16Infinity : (magnitude >> 42 & 0x7fff) | 0x200;
  return sign << 15 | (magnitude >= kInfinity ? special : finite);
}

inline float from_bf16(U16 bits) { return std::bit_cast<float>(U32{bits} << 16); }

/// Rounds to nearest even.
inline U16 to_bf16(float value) {
  const U32 bits = std::bit_cast<U32>(value);
  const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  return (is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

}  // namespace cdnasim::alu
