// Conversions among integers, f16, bf16, f32 and f64.
#include "sim/exec/alu/rows/floats.h"
#include "sim/exec/alu/vector_table.h"

namespace cdnasim::alu {
namespace {

/// Truncates and saturates. NaN gives 0.
template <class Integer>
Integer to_integer(double value) {
  constexpr double kLowest = std::numeric_limits<Integer>::min();
  constexpr double kHighest = std::numeric_limits<Integer>::max();
  return static_cast<Integer>(std::isnan(value) ? 0 : std::min(std::max(value, kLowest), kHighest));
}

/// Maps 1 to the largest integer, and -1 to its negation or to 0.
template <class Integer>
Integer to_normalised(double value) {
  return to_integer<Integer>(std::nearbyint(std::max(value, -1.0) * std::numeric_limits<Integer>::max()));
}

template <class Integer>
U32 pack_normalised(double low, double high) {
  return pack(to_normalised<Integer>(low), to_normalised<Integer>(high));
}

template <class Byte>
U16 pack_saturated_bytes(I32 low, I32 high) {
  return static_cast<U8>(saturate<Byte>(low)) | static_cast<U8>(saturate<Byte>(high)) << 8;
}

U32 insert_byte(F32 value, U32 position, U32 others) {
  const U32 offset = 8 * (position % 4);
  return (others & ~(0xffU << offset)) | U32{to_integer<U8>(std::nearbyint(value))} << offset;
}

template <class Float, class Integer>
void add_both_ways(VectorTable& t, const std::string& integer) {
  const std::string f = float_name<Float>();
  t.add("v_cvt_" + integer + "_" + f, [](Float a) { return to_integer<Integer>(a); });
  t.add("v_cvt_" + f + "_" + integer, [](Integer a) -> Float { return static_cast<Real<Float>>(a); });
}

void add_packing(VectorTable& t) {
  const auto two_halves = [](F32 a, F32 b, Context x) { return F16Pair{pack(to_f16(a, x), to_f16(b, x))}; };
  t.add("v_cvt_pk_f16_f32", two_halves, kRoundsToNearest);
  t.add("v_cvt_pkrtz_f16_f32", two_halves, kRoundsTowardZero);
  t.add("v_cvt_pk_bf16_f32", [](F32 a, F32 b) { return Bf16Pair{pack(to_bf16(a), to_bf16(b))}; });
  t.add("v_pack_b32_f16", [](F16Bits a, F16Bits b) { return F16Pair{pack(a.bits, b.bits)}; });
  t.add("v_cvt_pknorm_i16_f32", [](F32 a, F32 b) { return pack_normalised<I16>(a, b); });
  t.add("v_cvt_pknorm_u16_f32", [](F32 a, F32 b) { return pack_normalised<U16>(a, b); });
  t.add("v_cvt_pknorm_i16_f16", [](F16 a, F16 b) { return pack_normalised<I16>(a, b); });
  t.add("v_cvt_pknorm_u16_f16", [](F16 a, F16 b) { return pack_normalised<U16>(a, b); });
  t.add("v_cvt_pk_u16_u32", [](U32 a, U32 b) { return pack(saturate<U16>(a), saturate<U16>(b)); });
  t.add("v_cvt_pk_i16_i32", [](I32 a, I32 b) { return pack(saturate<I16>(a), saturate<I16>(b)); });
  t.add("v_cvt_pk_u8_f32", [](F32 a, U32 position, U32 others) { return insert_byte(a, position, others); });
  t.alias("v_cvt_pkaccum_u8_f32", "v_cvt_pk_u8_f32");
  t.add("v_sat_pk_u8_i16", [](I32 a) { return pack_saturated_bytes<U8>(bit_field(a, 0, 16), a >> 16); });
  t.add(
      "v_ashr_pk_i8_i32", [](I32 a, I32 b, U32 n) { return pack_saturated_bytes<I8>(a >> n % 32, b >> n % 32); },
      kPreserves);
  t.add(
      "v_ashr_pk_u8_i32", [](I32 a, I32 b, U32 n) { return pack_saturated_bytes<U8>(a >> n % 32, b >> n % 32); },
      kPreserves);
}

}  // namespace

void add_conversion_rows(VectorTable& t) {
  add_both_ways<F16, I16>(t, "i16");
  add_both_ways<F16, U16>(t, "u16");
  add_both_ways<F32, I32>(t, "i32");
  add_both_ways<F32, U32>(t, "u32");
  add_both_ways<F64, I32>(t, "i32");
  add_both_ways<F64, U32>(t, "u32");
  t.add("v_cvt_rpi_i32_f32", [](F32 a) { return to_integer<I32>(std::floor(a + 0.5)); });
  t.add("v_cvt_flr_i32_f32", [](F32 a) { return to_integer<I32>(std::floor(a)); });
  t.add("v_cvt_norm_i16_f16", [](F16 a) { return to_normalised<I16>(a); });
  t.add("v_cvt_norm_u16_f16", [](F16 a) { return to_normalised<U16>(a); });
  t.add("v_cvt_off_f32_i4", [](I32 a) { return static_cast<F32>(bit_field(a, 0, 4)) / 16; });
  for (U32 byte = 0; byte < 4; ++byte) {
    const auto row = [](U32 a, Context x) { return static_cast<F32>(a >> x.control & 0xff); };
    t.add("v_cvt_f32_ubyte" + std::to_string(byte), row, 0, 8 * byte);
  }

  t.add("v_cvt_f16_f32", [](F32 a) -> F16 { return a; });
  t.add("v_cvt_f32_f16", [](F16 a) -> F32 { return a; });
  t.add("v_cvt_f32_f64", [](F64 a) -> F32 { return a; });
  t.add("v_cvt_f64_f32", [](F32 a) -> F64 { return a; });
  t.add("v_cvt_f32_bf16", [](Bf16Bits a) { return from_bf16(a.bits); });
  add_packing(t);
}

}  // namespace cdnasim::alu
