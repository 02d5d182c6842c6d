// What the rows on floats share.
#pragma once

#include <cmath>
#include <string>

#include "sim/exec/alu/half.h"

namespace cdnasim::alu {

/// The host type in which a T is computed.
template <class T>
using Real = std::conditional_t<std::is_same_v<T, F16>, double, T>;

template <class T>
using BitsOf = std::conditional_t<std::is_same_v<T, F32>, U32, U64>;

/// As in the mnemonics: "f16", "f32" or "f64".
template <class T>
std::string float_name() {
  return "f" + std::to_string(type_of<T>().element_bits);
}

template <class T>
inline constexpr Real<T> kSmallestNormal = std::is_same_v<T, F16> ? 0x1p-14 : std::numeric_limits<Real<T>>::min();

/// What an invalid operation gives: the quiet NaN with its sign set.
template <class T>
inline constexpr T kInvalid = -std::numeric_limits<T>::quiet_NaN();

template <class T>
inline constexpr BitsOf<T> kQuietBit = BitsOf<T>{1} << (std::numeric_limits<T>::digits - 2);

template <class T>
bool is_signalling(T value) {
  return std::isnan(value) && (std::bit_cast<BitsOf<T>>(value) & kQuietBit<T>) == 0;
}

template <class T>
T quieted(T nan) {
  return std::bit_cast<T>(std::bit_cast<BitsOf<T>>(nan) | kQuietBit<T>);
}

/// The exponent as stored, with its bias.
template <class T>
int exponent_field(T value) {
  return std::bit_cast<BitsOf<T>>(std::fabs(value)) >> (std::numeric_limits<T>::digits - 1);
}

/// Zero of the same sign in place of a value that is denormal as a T.
template <class T>
Real<T> flushed(Real<T> value) {
  return std::fabs(value) < kSmallestNormal<T> ? std::copysign(Real<T>{0}, value) : value;
}

}  // namespace cdnasim::alu
