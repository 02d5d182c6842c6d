// Reciprocals, roots, exponentials and trigonometry. The hardware approximates these; here they are computed in
// double precision and rounded to nearest.
#include <numbers>

#include "sim/exec/alu/rows/floats.h"
#include "sim/exec/alu/vector_table.h"

namespace cdnasim::alu {
namespace {

double square_root(double value) { return value < 0 ? kInvalid<double> : std::sqrt(value); }
double logarithm(double value) { return value < 0 ? kInvalid<double> : std::log2(value); }

/// The angle is in turns. Folding it into a quarter turn first makes the zeros and ones exact.
double sine(double turns) {
  if (turns == 0 || std::isnan(turns)) return turns;
  if (std::isinf(turns)) return kInvalid<double>;
  const double within_half = turns - std::nearbyint(turns);
  const double folded = std::fabs(within_half) > 0.25 ? std::copysign(0.5, within_half) - within_half : within_half;
  return std::sin(2 * std::numbers::pi * folded);
}

double cosine(double turns) {
  if (std::isnan(turns)) return turns;
  return std::isinf(turns) ? kInvalid<double> : sine(0.25 - std::fabs(turns - std::nearbyint(turns)));
}

/// The first 1201 bits of the fraction of 2/pi.
constexpr U64 kTwoOverPi[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                              0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                              0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                              0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                              0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

/// The 53 bits of 2/pi that are number `segment` among those that matter for reducing `angle`.
double two_over_pi_segment(double angle, U32 segment) {
  constexpr int kDigits = 53;
  const int exponent = exponent_field(angle);
  const int skipped = kDigits * static_cast<int>(segment % 32) + std::max(0, exponent - 1077);
  const int scale = -kDigits - skipped + (exponent >= 1968 ? 128 : 0);
  U64 digits = 0;
  for (std::size_t bit = skipped; bit < std::size_t{kDigits} + skipped; ++bit) {
    digits = digits << 1 | (bit / 64 < std::size(kTwoOverPi) ? kTwoOverPi[bit / 64] >> (63 - bit % 64) & 1 : 0);
  }
  return std::ldexp(static_cast<double>(digits), scale);
}

template <class T>
inline constexpr Traits kApproximation = kRoundsToNearest | (std::is_same_v<T, F32> ? kFlushesDenormals : 0);

template <class T>
void add_roots(VectorTable& t) {
  const std::string f = float_name<T>();
  t.add("v_rcp_" + f, [](T a) -> T { return 1 / a; }, kApproximation<T>);
  t.add("v_sqrt_" + f, [](T a) -> T { return square_root(a); }, kApproximation<T>);
  t.add("v_rsq_" + f, [](T a) -> T { return 1 / square_root(a); }, kApproximation<T>);
}

template <class T>
void add_functions(VectorTable& t) {
  const std::string f = float_name<T>();
  t.add("v_exp_" + f, [](T a) -> T { return std::exp2(double{a}); }, kApproximation<T>);
  t.add("v_log_" + f, [](T a) -> T { return logarithm(a); }, kApproximation<T>);
  t.add("v_sin_" + f, [](T a) -> T { return sine(a); }, kRoundsToNearest);
  t.add("v_cos_" + f, [](T a) -> T { return cosine(a); }, kRoundsToNearest);
}

}  // namespace

void add_transcendental_rows(VectorTable& t) {
  add_roots<F16>(t);
  add_roots<F32>(t);
  add_roots<F64>(t);
  add_functions<F16>(t);
  add_functions<F32>(t);
  t.alias("v_rcp_iflag_f32", "v_rcp_f32", kApproximation<F32>);
  t.alias("v_exp_legacy_f32", "v_exp_f32", kApproximation<F32>);
  t.alias("v_log_legacy_f32", "v_log_f32", kApproximation<F32>);
  t.add("v_trig_preop_f64", [](F64 a, U32 n) { return two_over_pi_segment(a, n); }, kRoundsTowardZero);
}

}  // namespace cdnasim::alu
