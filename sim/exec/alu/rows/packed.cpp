// Packed arithmetic, mixed precision and dot products.
#include "sim/exec/alu/rows/floats.h"
#include "sim/exec/alu/vector_table.h"

namespace cdnasim::alu {
namespace {

/// v_pk_X is v_X on each half.
constexpr const char* kPackedOperations[] = {
    "add_i16", "sub_i16", "mad_i16",    "min_i16",     "max_i16",     "add_u16",     "sub_u16", "mad_u16",
    "min_u16", "max_u16", "mul_lo_u16", "lshlrev_b16", "lshrrev_b16", "ashrrev_i16", "add_f16", "mul_f16",
    "fma_f16", "min_f16", "max_f16",    "add_f32",     "mul_f32",     "fma_f32",
};

F32 mixed_fma(F32 a, F32 b, F32 c, const Context& context) {
  const auto widened = [&](F32 source, int number) {
    return (context.control >> number & 1) != 0 ? static_cast<F32>(from_f16(std::bit_cast<U32>(source))) : source;
  };
  return std::fma(widened(a, 0), widened(b, 1), widened(c, 2));
}

template <class T, int kWidth>
Exact<T> integer_dot(T a, T b, T sum) {
  I64 exact = sum;
  for (int offset = 0; offset < 32; offset += kWidth) {
    exact += I64{bit_field(a, offset, kWidth)} * bit_field(b, offset, kWidth);
  }
  return exact;
}

F32 dot(F16Pair a, F16Pair b, F32 sum) {
  return from_f16(a.bits) * from_f16(b.bits) + from_f16(a.bits >> 16) * from_f16(b.bits >> 16) + sum;
}

F32 dot(Bf16Pair a, Bf16Pair b, F32 sum) {
  return F64{from_bf16(a.bits)} * from_bf16(b.bits) + F64{from_bf16(a.bits >> 16)} * from_bf16(b.bits >> 16) + sum;
}

void add_dot_products(VectorTable& t) {
  constexpr Traits kIgnoresMode = kFlushesDenormals | kRoundsToNearest;
  t.add("v_dot2_f32_f16", [](F16Pair a, F16Pair b, F32 c) { return dot(a, b, c); }, kIgnoresMode);
  t.add("v_dot2_f32_bf16", [](Bf16Pair a, Bf16Pair b, F32 c) { return dot(a, b, c); }, kIgnoresMode);
  t.add("v_dot2_i32_i16", [](I32 a, I32 b, I32 c) { return integer_dot<I32, 16>(a, b, c); });
  t.add("v_dot2_u32_u16", [](U32 a, U32 b, U32 c) { return integer_dot<U32, 16>(a, b, c); });
  t.add("v_dot4_i32_i8", [](I32 a, I32 b, I32 c) { return integer_dot<I32, 8>(a, b, c); });
  t.add("v_dot4_u32_u8", [](U32 a, U32 b, U32 c) { return integer_dot<U32, 8>(a, b, c); });
  t.add("v_dot8_i32_i4", [](I32 a, I32 b, I32 c) { return integer_dot<I32, 4>(a, b, c); });
  t.add("v_dot8_u32_u4", [](U32 a, U32 b, U32 c) { return integer_dot<U32, 4>(a, b, c); });
  t.alias("v_dot2c_f32_f16", "v_dot2_f32_f16", kIgnoresMode);
  t.alias("v_dot2c_f32_bf16", "v_dot2_f32_bf16", kIgnoresMode);
  t.alias("v_dot2c_i32_i16", "v_dot2_i32_i16");
  t.alias("v_dot4c_i32_i8", "v_dot4_i32_i8");
  t.alias("v_dot8c_i32_i4", "v_dot8_i32_i4");
}

}  // namespace

void add_packed_rows(VectorTable& t) {
  for (const std::string name : kPackedOperations) t.alias("v_pk_" + name, "v_" + name, kPacked);
  t.alias("v_pk_fmac_f16", "v_fma_f16", kPacked);
  t.add("v_pk_mov_b32", [](U32 low, U32 high) { return join(low, high); }, kPicksDwords);

  t.add("v_fma_mix_f32", [](F32 a, F32 b, F32 c, Context x) { return mixed_fma(a, b, c, x); }, kMixed);
  t.add(
      "v_fma_mixlo_f16", [](F32 a, F32 b, F32 c, Context x) -> F16 { return mixed_fma(a, b, c, x); },
      kMixed | kPreserves);
  t.alias("v_fma_mixhi_f16", "v_fma_mixlo_f16", kMixed | kPreserves | kHighHalf);
  add_dot_products(t);
}

}  // namespace cdnasim::alu
