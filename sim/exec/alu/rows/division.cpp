// The three steps around the Newton-Raphson iteration of a correctly rounded division.
//
// Read literally, the ISA guide's pseudocode does not give correct quotients at the ends of the range: it scales a
// huge denominator up, undoes the scaling by one fixed factor, and tests the denominator for overflow. These rows do
// what the compiler's sequence needs, which a test checks against the host's division.
#include "sim/exec/alu/rows/floats.h"
#include "sim/exec/alu/vector_table.h"

namespace cdnasim::alu {
namespace {

template <class T>
struct Limits;

template <>
struct Limits<F32> {
  static constexpr F32 kScale = 0x1p64F;
  static constexpr int kLargeGap = 96;
  static constexpr int kTinyExponent = 23;
  static constexpr int kUnderflowGap = -150;
};

template <>
struct Limits<F64> {
  static constexpr F64 kScale = 0x1p128;
  static constexpr int kLargeGap = 768;
  static constexpr int kTinyExponent = 53;
  static constexpr int kUnderflowGap = -1075;
};

/// `value` is the numerator or the denominator. The flag says that only one of the two gets scaled.
template <class T>
Flagged<T> scale(T value, T denominator, T numerator) {
  constexpr T kScale = Limits<T>::kScale;
  if (numerator == 0 || denominator == 0) return {kInvalid<T>, false};
  if (exponent_field(numerator) - exponent_field(denominator) >= Limits<T>::kLargeGap) {
    return {value == denominator ? value * kScale : value, true};
  }
  if (std::fabs(denominator) < kSmallestNormal<T>) return {value * kScale, false};
  const bool tiny_quotient = std::fabs(numerator) / kSmallestNormal<T> < std::fabs(denominator);
  if (std::fabs(denominator) > 1 / kSmallestNormal<T>) {
    return {!tiny_quotient || value == denominator ? value / kScale : value, tiny_quotient};
  }
  if (tiny_quotient) return {value == numerator ? value * kScale : value, true};
  return {exponent_field(numerator) <= Limits<T>::kTinyExponent ? value * kScale : value, false};
}

/// The last refinement of `quotient`, scaled back with a single rounding.
template <class T>
T refine(T residual, T reciprocal, T quotient, bool scaled) {
  const T sum = std::fma(residual, reciprocal, quotient);
  if (!scaled) return sum;
  if (std::fabs(quotient) >= 1) return sum * Limits<T>::kScale;
  // The result may be denormal. A nudge towards what the sum lost keeps a second rounding from seeing a false tie.
  const long double lost = static_cast<long double>(residual) * reciprocal + (quotient - sum);
  const long double nudge = lost == 0 ? 0 : std::copysign(sum * 0x1p-60L, lost);
  return static_cast<T>((sum + nudge) / Limits<T>::kScale);
}

template <class T>
T fix_up(Real<T> quotient, Real<T> denominator, Real<T> numerator) {
  using R = Real<T>;
  if (std::isnan(numerator)) return quieted(numerator);
  if (std::isnan(denominator)) return quieted(denominator);
  if ((denominator == 0 && numerator == 0) || (std::isinf(denominator) && std::isinf(numerator))) return kInvalid<R>;
  const R sign = std::signbit(denominator) != std::signbit(numerator) ? -1 : 1;
  if (denominator == 0 || std::isinf(numerator)) return sign * std::numeric_limits<R>::infinity();
  if (numerator == 0 || std::isinf(denominator)) return sign * 0;
  if constexpr (!std::is_same_v<T, F16>) {
    // These products underflow and overflow as the rounding mode says.
    constexpr R kTiny = kSmallestNormal<R>;
    constexpr R kHuge = std::numeric_limits<R>::max();
    if (exponent_field(numerator) - exponent_field(denominator) < Limits<R>::kUnderflowGap) {
      return std::copysign(kTiny, sign) * kTiny;
    }
    if (!std::isfinite(quotient)) return std::copysign(kHuge, sign) * kHuge;
  }
  return std::copysign(quotient, sign);
}

template <class T>
void add_steps(VectorTable& t) {
  const std::string f = float_name<T>();
  t.add("v_div_scale_" + f, [](T a, T d, T n) { return scale(a, d, n); });
  t.add("v_div_fmas_" + f, [](T a, T b, T c, bool vcc) { return refine(a, b, c, vcc); }, kKeepsInputDenormals);
  t.add("v_div_fixup_" + f, [](T q, T d, T n) { return fix_up<T>(q, d, n); });
}

}  // namespace

void add_division_rows(VectorTable& t) {
  add_steps<F32>(t);
  add_steps<F64>(t);
  t.add("v_div_fixup_f16", [](F16 q, F16 d, F16 n) { return fix_up<F16>(q, d, n); }, kPreserves);
  t.alias("v_div_fixup_legacy_f16", "v_div_fixup_f16");
}

}  // namespace cdnasim::alu
