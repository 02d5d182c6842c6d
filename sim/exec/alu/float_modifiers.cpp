#include "sim/exec/alu/float_modifiers.h"

#include <cfenv>

#include "sim/support/vectorized.h"

namespace cdnasim::alu {
namespace {

/// Bit patterns of a format, and the sign and magnitude of one value in it.
template <class Bits>
struct Element {
  Bits smallest_normal;
  Bits one;
  Bits infinity;
  Bits sign;
  Bits magnitude;
};

int mantissa_bits(Type type) {
  if (type.number == Type::Number::BFloat) return 7;
  return type.element_bits == 16 ? 10 : type.element_bits == 32 ? 23 : 52;
}

template <class Bits>
Element<Bits> take_apart(Bits bits, int width, int mantissa) {
  const Bits sign_bit = Bits{1} << (width - 1);
  const Bits smallest_normal = Bits{1} << mantissa;
  return {smallest_normal, sign_bit / 2 - smallest_normal, sign_bit - smallest_normal, bits & sign_bit,
          bits & (sign_bit - 1)};
}

template <class Change>
[[gnu::always_inline]] inline void change_elements(Lanes* value, Type type, Change change) {
  const int width = type.element_bits;
  const int mantissa = mantissa_bits(type);
  if (width == 64) {
    for (int lane = 0; lane < kLanes; ++lane) {
      const U64 bits = change(take_apart(join(value[0][lane], value[1][lane]), width, mantissa));
      value[0][lane] = bits;
      value[1][lane] = bits >> 32;
    }
    return;
  }
  for (int offset = 0; offset < type.bits(); offset += width) {
    const int shift = offset % 32;
    const U32 others = ~(ones<U32>(width) << shift);
    for (U32& dword : value[offset / 32]) {
      dword = (dword & others) | change(take_apart(dword >> shift, width, mantissa)) << shift;
    }
  }
}

CDNASIM_VECTORIZED void flush_elements(Lanes* value, Type type) {
  change_elements(value, type, [](auto e) { return e.magnitude < e.smallest_normal ? e.sign : e.sign | e.magnitude; });
}

}  // namespace

void flush_denormals(Lanes* value, Type type) { flush_elements(value, type); }

void scale_output(Lanes* value, Type type, int exponent) {
  change_elements(value, type, [exponent]<class Bits>(Element<Bits> e) -> Bits {
    if (e.magnitude >= e.infinity) return e.sign | e.magnitude;
    const Bits scaled = e.magnitude + exponent * e.smallest_normal;
    if (e.magnitude < e.smallest_normal || scaled < e.smallest_normal) return 0;
    return e.sign | std::min(scaled, e.infinity);
  });
}

void clamp_output(Lanes* value, Type type, bool nan_becomes_zero) {
  change_elements(value, type, [nan_becomes_zero]<class Bits>(Element<Bits> e) -> Bits {
    if (e.magnitude > e.infinity) return nan_becomes_zero ? 0 : e.sign | e.magnitude;
    return e.sign != 0 ? 0 : std::min(e.magnitude, e.one);
  });
}

HostRounding::HostRounding(Rounding rounding) : changed_(rounding != Rounding::NearestEven) {
  constexpr int kHostModes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  if (changed_) std::fesetround(kHostModes[static_cast<int>(rounding)]);
}

HostRounding::~HostRounding() {
  if (changed_) std::fesetround(FE_TONEAREST);
}

}  // namespace cdnasim::alu
