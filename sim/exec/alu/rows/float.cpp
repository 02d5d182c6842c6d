// Arithmetic on f16, f32 and f64.
#include "sim/exec/alu/rows/floats.h"
#include "sim/exec/alu/vector_table.h"

namespace cdnasim::alu {
namespace {

enum class Pick : U8 { Smaller, Larger };
using enum Pick;

/// Of two numbers, with -0 below +0.
template <Pick kPick, class T>
T ordered_pick(T a, T b) {
  const bool a_is_below = a < b || (a == b && std::signbit(a));
  return a_is_below == (kPick == Smaller) ? a : b;
}

/// A NaN loses to a number, except that in IEEE mode a signalling NaN wins.
template <Pick kPick, class T>
T pick(Real<T> a, Real<T> b, const Context& context) {
  const Real<T> number = std::isnan(a) ? b : std::isnan(b) ? a : ordered_pick<kPick>(a, b);
  const Real<T> signalled = is_signalling(a) ? quieted(a) : is_signalling(b) ? quieted(b) : number;
  return context.has(kIeee) ? signalled : number;
}

template <Pick kPick, class T>
T pick3(T a, T b, T c, const Context& context) {
  return pick<kPick, T>(pick<kPick, T>(a, b, context), c, context);
}

/// IEEE 754-2019 minimum and maximum, in which any NaN wins.
template <Pick kPick, class T>
T strict_pick3(Real<T> a, Real<T> b, Real<T> c) {
  const Real<T> number = ordered_pick<kPick>(ordered_pick<kPick>(a, b), c);
  return std::isnan(a) ? quieted(a) : std::isnan(b) ? quieted(b) : std::isnan(c) ? quieted(c) : number;
}

template <class T>
T median(Real<T> a, Real<T> b, Real<T> c, const Context& context) {
  if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return pick3<Smaller, T>(a, b, c, context);
  const Real<T> largest = ordered_pick<Larger>(ordered_pick<Larger>(a, b), c);
  return ordered_pick<Larger>(largest == a ? b : a, largest == a || largest == b ? c : b);
}

/// Stays below 1 even for a tiny negative number.
template <class T>
T fraction(Real<T> value) {
  constexpr Real<T> kBelowOne = 1 - (std::is_same_v<T, F16> ? 0x1p-11 : std::numeric_limits<Real<T>>::epsilon() / 2);
  return std::min(value - std::floor(value), kBelowOne);
}

template <class T>
T significand(Real<T> value) {
  int exponent = 0;
  return std::frexp(value, &exponent);
}

template <class T>
int exponent_of(T value) {
  int exponent = 0;
  if (std::isfinite(value)) std::frexp(value, &exponent);
  return exponent;
}

/// The product is rounded, and flushed, before the addition.
F16 unfused_multiply_add(F16 a, F16 b, F16 c, const Context& context) {
  return flushed<F16>(from_f16(to_f16(a * b, context))) + c;
}

/// A direction's face of a cube map, its coordinates on that face, and twice its largest component.
struct CubePoint {
  F32 face;
  F32 s;
  F32 t;
  F32 major;
};

CubePoint cube_point(F32 x, F32 y, F32 z) {
  if (std::fabs(z) >= std::fabs(x) && std::fabs(z) >= std::fabs(y)) {
    return z < 0 ? CubePoint{5, -x, -y, 2 * z} : CubePoint{4, x, -y, 2 * z};
  }
  if (std::fabs(y) >= std::fabs(x)) return y < 0 ? CubePoint{3, x, -z, 2 * y} : CubePoint{2, x, z, 2 * y};
  return x < 0 ? CubePoint{1, z, -y, 2 * x} : CubePoint{0, -z, -y, 2 * x};
}

template <class T>
inline constexpr Traits kPreservesIfHalf = std::is_same_v<T, F16> ? kPreserves : 0;

template <class T>
void add_for_every_width(VectorTable& t) {
  using Exponent = std::conditional_t<std::is_same_v<T, F16>, I16, I32>;
  const std::string f = float_name<T>();
  t.add("v_add_" + f, [](T a, T b) -> T { return a + b; });
  t.add("v_mul_" + f, [](T a, T b) -> T { return a * b; });
  t.add("v_fma_" + f, [](T a, T b, T c) -> T { return std::fma(+a, +b, +c); }, kPreservesIfHalf<T>);
  t.add("v_min_" + f, [](T a, T b, Context x) { return pick<Smaller, T>(a, b, x); });
  t.add("v_max_" + f, [](T a, T b, Context x) { return pick<Larger, T>(a, b, x); });
  t.add("v_trunc_" + f, [](T a) -> T { return std::trunc(+a); });
  t.add("v_ceil_" + f, [](T a) -> T { return std::ceil(+a); });
  t.add("v_floor_" + f, [](T a) -> T { return std::floor(+a); });
  t.add("v_rndne_" + f, [](T a) -> T { return std::nearbyint(+a); }, kRoundsToNearest);
  t.add("v_fract_" + f, [](T a) { return fraction<T>(a); });
  t.add("v_frexp_mant_" + f, [](T a) { return significand<T>(a); });
  t.add("v_frexp_exp_i" + std::to_string(kBits<Exponent>) + "_" + f, [](T a) -> Exponent { return exponent_of(+a); });
}

template <class T>
void add_for_f16_and_f32(VectorTable& t) {
  const std::string f = float_name<T>();
  t.add("v_sub_" + f, [](T a, T b) -> T { return a - b; });
  t.add("v_subrev_" + f, [](T a, T b) -> T { return b - a; });
  t.add("v_min3_" + f, [](T a, T b, T c, Context x) { return pick3<Smaller>(a, b, c, x); }, kPreservesIfHalf<T>);
  t.add("v_max3_" + f, [](T a, T b, T c, Context x) { return pick3<Larger>(a, b, c, x); }, kPreservesIfHalf<T>);
  t.add("v_med3_" + f, [](T a, T b, T c, Context x) { return median<T>(a, b, c, x); }, kPreservesIfHalf<T>);
}

}  // namespace

void add_float_rows(VectorTable& t) {
  add_for_every_width<F16>(t);
  add_for_every_width<F32>(t);
  add_for_every_width<F64>(t);
  add_for_f16_and_f32<F16>(t);
  add_for_f16_and_f32<F32>(t);

  for (const char* mnemonic : {"v_fmac_f32", "v_fmamk_f32", "v_fmaak_f32"}) t.alias(mnemonic, "v_fma_f32");
  t.alias("v_fmac_f64", "v_fma_f64");
  t.alias("v_fma_legacy_f16", "v_fma_f16");
  t.add(
      "v_mad_f16", [](F16 a, F16 b, F16 c, Context x) { return unfused_multiply_add(a, b, c, x); },
      kPreserves | kFlushesDenormals);
  for (const char* mnemonic : {"v_mad_legacy_f16", "v_mac_f16", "v_madmk_f16", "v_madak_f16"}) {
    t.alias(mnemonic, "v_mad_f16", kFlushesDenormals);
  }
  t.add("v_mul_legacy_f32", [](F32 a, F32 b) { return a == 0 || b == 0 ? 0 : a * b; });

  // An f16 must not overflow already in the double that stands for it.
  t.add("v_ldexp_f16", [](F16 a, I16 n) -> F16 { return std::ldexp(+a, std::clamp<int>(n, -64, 64)); });
  t.add("v_ldexp_f32", [](F32 a, I32 n) { return std::ldexp(a, n); });
  t.add("v_ldexp_f64", [](F64 a, I32 n) { return std::ldexp(a, n); });

  t.add("v_minimum3_f32", [](F32 a, F32 b, F32 c) { return strict_pick3<Smaller, F32>(a, b, c); });
  t.add("v_maximum3_f32", [](F32 a, F32 b, F32 c) { return strict_pick3<Larger, F32>(a, b, c); });
  t.add("v_pk_minimum3_f16", [](F16 a, F16 b, F16 c) { return strict_pick3<Smaller, F16>(a, b, c); }, kPacked);
  t.add("v_pk_maximum3_f16", [](F16 a, F16 b, F16 c) { return strict_pick3<Larger, F16>(a, b, c); }, kPacked);

  t.add("v_cubeid_f32", [](F32 x, F32 y, F32 z) { return cube_point(x, y, z).face; });
  t.add("v_cubesc_f32", [](F32 x, F32 y, F32 z) { return cube_point(x, y, z).s; });
  t.add("v_cubetc_f32", [](F32 x, F32 y, F32 z) { return cube_point(x, y, z).t; });
  t.add("v_cubema_f32", [](F32 x, F32 y, F32 z) { return cube_point(x, y, z).major; });
}

}  // namespace cdnasim::alu
