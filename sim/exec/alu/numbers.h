// The number types of the tables, and the integer functions that the scalar and the vector unit share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace cdnasim::alu {

// Named as in the mnemonics, which keeps a row to one line.
using U8 = std::uint8_t;
using I8 = std::int8_t;
using U16 = std::uint16_t;
using I16 = std::int16_t;
using U32 = std::uint32_t;
using I32 = std::int32_t;
using U64 = std::uint64_t;
using I64 = std::int64_t;
using F32 = float;
using F64 = double;

/// What an operand holds. It decides the bits of a constant, the place of the sign and which denormal mode applies.
struct Type {
  enum class Number : U8 { None, Unsigned, Signed, Float, BFloat, Flag };

  Number number = Number::None;
  U8 element_bits = 0;
  U8 elements = 1;

  constexpr int bits() const { return element_bits * elements; }
  constexpr int dwords() const { return (bits() + 31) / 32; }
  constexpr bool is_float() const { return number == Number::Float || number == Number::BFloat; }
  constexpr bool is_single() const { return number == Number::Float && element_bits == 32; }
};

template <class T>
inline constexpr int kBits = 8 * sizeof(T);

/// The Type of a C++ type. A bool is one lane's bit of a 64-bit mask; a class states its own.
template <class T>
constexpr Type type_of() {
  using enum Type::Number;
  if constexpr (std::is_void_v<T>) {
    return {};
  } else if constexpr (std::is_same_v<T, bool>) {
    return {Flag, 64};
  } else if constexpr (std::is_arithmetic_v<T>) {
    return {std::is_floating_point_v<T> ? Float : std::is_signed_v<T> ? Signed : Unsigned, kBits<T>};
  } else {
    return T::kType;
  }
}

/// `count` ones from bit 0; the count may be the whole width or more.
template <class T>
constexpr T ones(U32 count) {
  return count >= kBits<T> ? ~T{0} : (T{1} << count) - 1;
}

/// Shift counts wrap at the width of the value.
template <class T>
constexpr T shift_left(T value, U32 count) {
  return value << (count % kBits<T>);
}

template <class T>
constexpr T shift_right(T value, U32 count) {
  return value >> (count % kBits<T>);
}

/// `width` bits from `offset`, sign-extended if T is signed.
template <class T>
constexpr T bit_field(T value, U32 offset, U32 width) {
  const U32 unused = kBits<T> - std::min<U32>(width, kBits<T>);
  return width == 0 ? 0 : shift_right(shift_left(shift_right(value, offset), unused), unused);
}

template <class T>
constexpr T bit_mask(U32 width, U32 offset) {
  return shift_left<T>(shift_left<T>(1, width) - 1, offset);
}

template <class T>
constexpr T reverse_bits(T value) {
  T mask = ~T{0};
  for (int step = kBits<T> / 2; step > 0; step /= 2) {
    mask ^= mask << step;
    value = (value >> step & mask) | (value << step & ~mask);
  }
  return value;
}

/// The searches give -1 where they find nothing.
template <class T>
constexpr I32 first_one_from_low(T value) {
  return value == 0 ? -1 : std::countr_zero(value);
}

template <class T>
constexpr I32 first_one_from_high(T value) {
  return value == 0 ? -1 : std::countl_zero(value);
}

template <class T>
constexpr I32 first_unlike_sign(T value) {
  return first_one_from_high<std::make_unsigned_t<T>>(value < 0 ? ~value : value);
}

constexpr U32 multiply_high(U32 a, U32 b) { return U64{a} * b >> 32; }
constexpr I32 multiply_high(I32 a, I32 b) { return I64{a} * b >> 32; }

template <class T>
constexpr T saturate(I64 value) {
  return static_cast<T>(std::clamp<I64>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

constexpr U32 pack(U16 low, U16 high) { return low | U32{high} << 16; }
constexpr U64 join(U32 low, U32 high) { return low | U64{high} << 32; }

/// One step of the shift register behind v_prng_b32 and stochastic rounding.
constexpr U32 next_random(U32 state) { return state << 1 ^ (state >> 31) * 197; }

}  // namespace cdnasim::alu
