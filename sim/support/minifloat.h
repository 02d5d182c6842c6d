// The narrow floating-point formats of CDNA, described by their fields so that one encoder serves them all.
#pragma once

#include <cstdint>

namespace cdnasim {

struct Minifloat {
  enum class Specials : std::uint8_t {
    Ieee,     ///< The top exponent holds infinities and NaNs.
    NanOnly,  ///< All ones is NaN and there is no infinity.
    Fnuz,     ///< Negative zero's pattern is the only NaN and there is no infinity.
    None,     ///< Every pattern is a number.
  };

  int exponent_bits;
  int mantissa_bits;
  int bias;
  Specials specials;

  constexpr int bits() const { return 1 + exponent_bits + mantissa_bits; }
  float decode(std::uint32_t pattern) const;

  /// Rounds to nearest even. A value too large becomes the largest finite one if `saturate` is set or the format
  /// has no specials, and otherwise infinity, or NaN where there is none.
  std::uint32_t encode(double value, bool saturate = false) const;
};

inline constexpr Minifloat kF16{5, 10, 15, Minifloat::Specials::Ieee};
inline constexpr Minifloat kBf16{8, 7, 127, Minifloat::Specials::Ieee};
inline constexpr Minifloat kE4M3{4, 3, 7, Minifloat::Specials::NanOnly};
inline constexpr Minifloat kE5M2{5, 2, 15, Minifloat::Specials::Ieee};
inline constexpr Minifloat kE4M3Fnuz{4, 3, 8, Minifloat::Specials::Fnuz};
inline constexpr Minifloat kE5M2Fnuz{5, 2, 16, Minifloat::Specials::Fnuz};
inline constexpr Minifloat kE2M3{2, 3, 1, Minifloat::Specials::None};
inline constexpr Minifloat kE3M2{3, 2, 3, Minifloat::Specials::None};
inline constexpr Minifloat kE2M1{2, 1, 1, Minifloat::Specials::None};

}  // namespace cdnasim
