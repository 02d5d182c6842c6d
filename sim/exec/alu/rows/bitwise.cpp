// Vector moves, logic, shifts and bit counts.
#include "sim/exec/alu/vector_table.h"

namespace cdnasim::alu {
namespace {

constexpr U32 select_bits(U32 mask, U32 where_set, U32 where_clear) {
  return (mask & where_set) | (~mask & where_clear);
}

/// Each bit of the result is the entry of `table` that the sources' bits choose, `a` being the most significant.
constexpr U32 look_up_bits(U32 table, U32 a, U32 b, U32 c) {
  const auto by_c = [=](int entry) { return select_bits(c, -(table >> (entry + 1) & 1), -(table >> entry & 1)); };
  return select_bits(a, select_bits(b, by_c(6), by_c(4)), select_bits(b, by_c(2), by_c(0)));
}

/// Selectors 0 to 7 pick a byte, 8 to 11 spread the sign of a 16-bit word, 12 gives zeros and the rest give ones.
constexpr U32 permuted_byte(U32 high, U32 low, U32 selector) {
  const auto below = [=](U32 limit) { return -U32{selector < limit}; };
  const U32 byte = select_bits(below(4), low, high) >> 8 * (selector % 4);
  const U32 sign = -(select_bits(below(10), low, high) >> (16 * (selector % 2) + 15) & 1);
  return select_bits(below(8), byte, select_bits(below(12), sign, ~below(13))) & 0xff;
}

constexpr U32 permute_bytes(U32 high, U32 low, U32 selectors) {
  const auto byte = [=](int offset) { return permuted_byte(high, low, selectors >> offset & 0xff) << offset; };
  return byte(0) | byte(8) | byte(16) | byte(24);
}

constexpr U32 count_below_lane(U64 mask, int lane) { return std::popcount(mask & ((U64{1} << lane) - 1)); }

template <class T>
void add_shifts(VectorTable& t) {
  using Signed = std::make_signed_t<T>;
  using Count = std::conditional_t<sizeof(T) == 2, U16, U32>;
  const std::string bits = std::to_string(kBits<T>);
  t.add("v_lshlrev_b" + bits, [](Count n, T a) { return shift_left(a, n); });
  t.add("v_lshrrev_b" + bits, [](Count n, T a) { return shift_right(a, n); });
  t.add("v_ashrrev_i" + bits, [](Count n, Signed a) { return shift_right(a, n); });
}

}  // namespace

void add_bitwise_rows(VectorTable& t) {
  t.add("v_mov_b32", [](U32 a) { return a; });
  t.add("v_mov_b64", [](U64 a) { return a; });
  t.alias("v_accvgpr_mov_b32", "v_mov_b32");
  t.alias("v_accvgpr_read_b32", "v_mov_b32");
  t.alias("v_accvgpr_write_b32", "v_mov_b32");
  t.add("v_cndmask_b32", [](U32 a, U32 b, bool second) { return second ? b : a; });

  t.add("v_not_b32", [](U32 a) { return ~a; });
  t.add("v_and_b32", [](U32 a, U32 b) { return a & b; });
  t.add("v_or_b32", [](U32 a, U32 b) { return a | b; });
  t.add("v_xor_b32", [](U32 a, U32 b) { return a ^ b; });
  t.add("v_xnor_b32", [](U32 a, U32 b) { return ~(a ^ b); });
  t.add("v_or3_b32", [](U32 a, U32 b, U32 c) { return a | b | c; });
  t.add("v_and_or_b32", [](U32 a, U32 b, U32 c) { return (a & b) | c; });
  t.add("v_lshl_or_b32", [](U32 a, U32 n, U32 c) { return shift_left(a, n) | c; });
  t.add("v_bitop3_b32", [](U32 a, U32 b, U32 c, Context x) { return look_up_bits(x.control, a, b, c); });
  t.add(
      "v_bitop3_b16", [](U16 a, U16 b, U16 c, Context x) -> U16 { return look_up_bits(x.control, a, b, c); },
      kPreserves);

  add_shifts<U16>(t);
  add_shifts<U32>(t);
  add_shifts<U64>(t);
  t.add("v_bfe_u32", [](U32 a, U32 offset, U32 width) { return bit_field(a, offset, width % 32); });
  t.add("v_bfe_i32", [](I32 a, U32 offset, U32 width) { return bit_field(a, offset, width % 32); });
  t.add("v_bfi_b32", [](U32 mask, U32 a, U32 b) { return select_bits(mask, a, b); });
  t.add("v_bfm_b32", [](U32 width, U32 offset) { return bit_mask<U32>(width, offset); });
  t.add("v_bfrev_b32", [](U32 a) { return reverse_bits(a); });
  t.add("v_alignbit_b32", [](U32 high, U32 low, U16 n) -> U32 { return join(low, high) >> n % 32; });
  t.add("v_alignbyte_b32", [](U32 high, U32 low, U16 n) -> U32 { return join(low, high) >> 8 * (n % 4); });
  t.add("v_perm_b32", [](U32 high, U32 low, U32 selectors) { return permute_bytes(high, low, selectors); });

  t.add("v_ffbh_u32", [](U32 a) { return first_one_from_high(a); });
  t.add("v_ffbh_i32", [](I32 a) { return first_unlike_sign(a); });
  t.add("v_ffbl_b32", [](U32 a) { return first_one_from_low(a); });
  t.add("v_bcnt_u32_b32", [](U32 a, U32 b) { return std::popcount(a) + b; });
  t.add("v_mbcnt_lo_u32_b32", [](U32 a, U32 b, Context x) { return count_below_lane(join(a, 0), x.lane) + b; });
  t.add("v_mbcnt_hi_u32_b32", [](U32 a, U32 b, Context x) { return count_below_lane(join(0, a), x.lane) + b; });
  t.add("v_prng_b32", [](U32 a) { return next_random(a); });
}

}  // namespace cdnasim::alu
