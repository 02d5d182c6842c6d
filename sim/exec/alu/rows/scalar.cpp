// Scalar arithmetic, logic and comparisons.
#include <functional>

#include "sim/exec/alu/scalar_table.h"

namespace cdnasim::alu {
namespace {

using Wave = WaveState&;

/// SCC says whether the exact result fits in T: a carry, a borrow or a signed overflow.
template <class T>
T checked(I64 exact, Wave wave) {
  wave.scc = exact != static_cast<T>(exact);
  return static_cast<T>(exact);
}

template <class T>
T choose(bool first, T a, T b, Wave wave) {
  wave.scc = first;
  return first ? a : b;
}

U32 magnitude(U32 value) { return static_cast<I32>(value) < 0 ? -value : value; }

/// One bit for each group of four that is not zero.
template <class T>
T quad_mask(T value) {
  T mask = 0;
  for (int quad = 0; quad < kBits<T> / 4; ++quad) mask |= T{(value >> 4 * quad & 15) != 0} << quad;
  return mask;
}

template <class T>
T replicate_bits(T value, int copies) {
  T result = 0;
  for (int bit = 0; bit < kBits<T> / copies; ++bit) result |= (value >> bit & 1) * ones<T>(copies) << copies * bit;
  return result;
}

/// The offset is in the low bits of `field` and the width in bits 16 to 22.
template <class T>
Tested<T> extract(T value, U32 field) {
  return {bit_field(value, field, field >> 16 & 0x7f)};
}

U64 set_exec(U64 mask, Wave wave) {
  wave.set_scalar_pair(kExec, mask);
  wave.scc = mask != 0;
  return mask;
}

U64 save_exec(U64 mask, Wave wave) {
  const U64 saved = wave.exec();
  set_exec(mask, wave);
  return saved;
}

void add_arithmetic(ScalarTable& t) {
  t.add("s_add_u32", [](U32 a, U32 b, Wave w) { return checked<U32>(I64{a} + b, w); });
  t.add("s_sub_u32", [](U32 a, U32 b, Wave w) { return checked<U32>(I64{a} - b, w); });
  t.add("s_add_i32", [](I32 a, I32 b, Wave w) { return checked<I32>(I64{a} + b, w); });
  t.add("s_sub_i32", [](I32 a, I32 b, Wave w) { return checked<I32>(I64{a} - b, w); });
  t.add("s_addc_u32", [](U32 a, U32 b, Wave w) { return checked<U32>(I64{a} + b + w.scc, w); });
  t.add("s_subb_u32", [](U32 a, U32 b, Wave w) { return checked<U32>(I64{a} - b - w.scc, w); });
  t.add("s_lshl1_add_u32", [](U32 a, U32 b, Wave w) { return checked<U32>((I64{a} << 1) + b, w); });
  t.add("s_lshl2_add_u32", [](U32 a, U32 b, Wave w) { return checked<U32>((I64{a} << 2) + b, w); });
  t.add("s_lshl3_add_u32", [](U32 a, U32 b, Wave w) { return checked<U32>((I64{a} << 3) + b, w); });
  t.add("s_lshl4_add_u32", [](U32 a, U32 b, Wave w) { return checked<U32>((I64{a} << 4) + b, w); });
  t.add("s_min_i32", [](I32 a, I32 b, Wave w) { return choose(a < b, a, b, w); });
  t.add("s_min_u32", [](U32 a, U32 b, Wave w) { return choose(a < b, a, b, w); });
  t.add("s_max_i32", [](I32 a, I32 b, Wave w) { return choose(a >= b, a, b, w); });
  t.add("s_max_u32", [](U32 a, U32 b, Wave w) { return choose(a >= b, a, b, w); });
  t.add("s_mul_i32", [](U32 a, U32 b) { return a * b; });
  t.add("s_mul_hi_u32", [](U32 a, U32 b) { return multiply_high(a, b); });
  t.add("s_mul_hi_i32", [](I32 a, I32 b) { return multiply_high(a, b); });
  t.add("s_abs_i32", [](U32 a) { return Tested{magnitude(a)}; });
  t.add("s_absdiff_i32", [](U32 a, U32 b) { return Tested{magnitude(a - b)}; });

  t.add("s_movk_i32", [](I16 k) -> I32 { return k; });
  t.add("s_cmovk_i32", [](I32 old, I16 k, Wave w) -> I32 { return w.scc ? k : old; });
  t.add("s_addk_i32", [](I32 old, I16 k, Wave w) { return checked<I32>(I64{old} + k, w); });
  t.add("s_mulk_i32", [](U32 old, I16 k) { return old * k; });

  t.add("s_sext_i32_i8", [](I32 a) { return bit_field(a, 0, 8); });
  t.add("s_sext_i32_i16", [](I32 a) { return bit_field(a, 0, 16); });
  t.add("s_pack_ll_b32_b16", [](U32 a, U32 b) { return pack(a, b); });
  t.add("s_pack_lh_b32_b16", [](U32 a, U32 b) { return pack(a, b >> 16); });
  t.add("s_pack_hh_b32_b16", [](U32 a, U32 b) { return pack(a >> 16, b >> 16); });
  t.add("s_flbit_i32", [](I32 a) { return first_unlike_sign(a); });
  t.add("s_flbit_i32_i64", [](I64 a) { return first_unlike_sign(a); });
  t.add("s_bitreplicate_b64_b32", [](U32 a) { return replicate_bits<U64>(a, 2); });
}

template <class T>
void add_bitwise(ScalarTable& t) {
  using Signed = std::make_signed_t<T>;
  const std::string n = std::to_string(kBits<T>);
  t.add("s_mov_b" + n, [](T a) { return a; });
  t.add("s_cmov_b" + n, [](T old, T a, Wave w) { return w.scc ? a : old; });
  t.add("s_cselect_b" + n, [](T a, T b, Wave w) { return w.scc ? a : b; });
  t.add("s_not_b" + n, [](T a) { return Tested{~a}; });
  t.add("s_and_b" + n, [](T a, T b) { return Tested{a & b}; });
  t.add("s_or_b" + n, [](T a, T b) { return Tested{a | b}; });
  t.add("s_xor_b" + n, [](T a, T b) { return Tested{a ^ b}; });
  t.add("s_andn2_b" + n, [](T a, T b) { return Tested{a & ~b}; });
  t.add("s_orn2_b" + n, [](T a, T b) { return Tested{a | ~b}; });
  t.add("s_nand_b" + n, [](T a, T b) { return Tested{~(a & b)}; });
  t.add("s_nor_b" + n, [](T a, T b) { return Tested{~(a | b)}; });
  t.add("s_xnor_b" + n, [](T a, T b) { return Tested{~(a ^ b)}; });
  t.add("s_lshl_b" + n, [](T a, U32 b) { return Tested{shift_left(a, b)}; });
  t.add("s_lshr_b" + n, [](T a, U32 b) { return Tested{shift_right(a, b)}; });
  t.add("s_ashr_i" + n, [](Signed a, U32 b) { return Tested{shift_right(a, b)}; });
  t.add("s_bfm_b" + n, [](U32 a, U32 b) { return bit_mask<T>(a, b); });
  t.add("s_bfe_u" + n, [](T a, U32 b) { return extract(a, b); });
  t.add("s_bfe_i" + n, [](Signed a, U32 b) { return extract(a, b); });
  t.add("s_brev_b" + n, [](T a) { return reverse_bits(a); });
  t.add("s_wqm_b" + n, [](T a) { return Tested{replicate_bits(quad_mask(a), 4)}; });
  t.add("s_quadmask_b" + n, [](T a) { return Tested{quad_mask(a)}; });
  t.add("s_bcnt0_i32_b" + n, [](T a) { return Tested{std::popcount(~a)}; });
  t.add("s_bcnt1_i32_b" + n, [](T a) { return Tested{std::popcount(a)}; });
  t.add("s_ff0_i32_b" + n, [](T a) { return first_one_from_low(~a); });
  t.add("s_ff1_i32_b" + n, [](T a) { return first_one_from_low(a); });
  t.add("s_flbit_i32_b" + n, [](T a) { return first_one_from_high(a); });
  t.add("s_bitset0_b" + n, [](T old, U32 bit) { return old & ~shift_left<T>(1, bit); });
  t.add("s_bitset1_b" + n, [](T old, U32 bit) { return old | shift_left<T>(1, bit); });
  t.add("s_bitcmp0_b" + n, [](T a, U32 bit) { return (shift_right(a, bit) & 1) == 0; });
  t.add("s_bitcmp1_b" + n, [](T a, U32 bit) { return (shift_right(a, bit) & 1) != 0; });
}

void add_exec_updates(ScalarTable& t) {
  t.add("s_and_saveexec_b64", [](U64 a, Wave w) { return save_exec(a & w.exec(), w); });
  t.add("s_or_saveexec_b64", [](U64 a, Wave w) { return save_exec(a | w.exec(), w); });
  t.add("s_xor_saveexec_b64", [](U64 a, Wave w) { return save_exec(a ^ w.exec(), w); });
  t.add("s_andn1_saveexec_b64", [](U64 a, Wave w) { return save_exec(~a & w.exec(), w); });
  t.add("s_andn2_saveexec_b64", [](U64 a, Wave w) { return save_exec(a & ~w.exec(), w); });
  t.add("s_orn1_saveexec_b64", [](U64 a, Wave w) { return save_exec(~a | w.exec(), w); });
  t.add("s_orn2_saveexec_b64", [](U64 a, Wave w) { return save_exec(a | ~w.exec(), w); });
  t.add("s_nand_saveexec_b64", [](U64 a, Wave w) { return save_exec(~(a & w.exec()), w); });
  t.add("s_nor_saveexec_b64", [](U64 a, Wave w) { return save_exec(~(a | w.exec()), w); });
  t.add("s_xnor_saveexec_b64", [](U64 a, Wave w) { return save_exec(~(a ^ w.exec()), w); });
  t.add("s_andn1_wrexec_b64", [](U64 a, Wave w) { return set_exec(~a & w.exec(), w); });
  t.add("s_andn2_wrexec_b64", [](U64 a, Wave w) { return set_exec(a & ~w.exec(), w); });
}

template <class Compare>
void add_comparison(ScalarTable& t, const std::string& name) {
  t.add("s_cmp_" + name + "_i32", [](I32 a, I32 b) { return Compare{}(a, b); });
  t.add("s_cmp_" + name + "_u32", [](U32 a, U32 b) { return Compare{}(a, b); });
  t.add("s_cmpk_" + name + "_i32", [](I32 a, I16 k) { return Compare{}(a, I32{k}); });
  t.add("s_cmpk_" + name + "_u32", [](U32 a, U16 k) { return Compare{}(a, U32{k}); });
}

}  // namespace

void add_scalar_rows(ScalarTable& table) {
  add_arithmetic(table);
  add_bitwise<U32>(table);
  add_bitwise<U64>(table);
  add_exec_updates(table);
  add_comparison<std::equal_to<>>(table, "eq");
  add_comparison<std::not_equal_to<>>(table, "lg");
  add_comparison<std::greater<>>(table, "gt");
  add_comparison<std::greater_equal<>>(table, "ge");
  add_comparison<std::less<>>(table, "lt");
  add_comparison<std::less_equal<>>(table, "le");
  table.add("s_cmp_eq_u64", [](U64 a, U64 b) { return a == b; });
  table.add("s_cmp_lg_u64", [](U64 a, U64 b) { return a != b; });
}

}  // namespace cdnasim::alu
