// Vector integer arithmetic.
#include "sim/exec/alu/vector_table.h"

namespace cdnasim::alu {
namespace {

constexpr I64 u24(U32 value) { return value & 0xffffff; }
constexpr I64 i24(I32 value) { return bit_field(value, 0, 24); }

Flagged<U32> add_with_carry(U32 a, U32 b, bool carry_in, const Context& context) {
  const U32 sum = a + b + U32{carry_in};
  const bool carry = ((a & b) | ((a | b) & ~sum)) >> 31 != 0;
  return {carry && context.clamp ? ~0U : sum, carry};
}

Flagged<U32> subtract_with_borrow(U32 a, U32 b, bool borrow_in, const Context& context) {
  const bool borrow = borrow_in ? a <= b : a < b;
  return {borrow && context.clamp ? 0 : a - b - U32{borrow_in}, borrow};
}

/// A U64 for the rows that compute addresses. As two dwords, twice as many lanes fit a host vector.
struct Dwords {
  static constexpr Type kType = type_of<U64>();
  U32 low;
  U32 high;
};

Flagged<Dwords> add_unsigned_65(Dwords a, Dwords b, const Context& context) {
  const Flagged<U32> low = add_with_carry(a.low, b.low, false, {});
  const Flagged<U32> high = add_with_carry(a.high, b.high, low.flag, context);
  return {{high.flag && context.clamp ? ~0U : low.value, high.value}, high.flag};
}

/// Shifts of 5 to 7 count as none.
Dwords shift_and_add(Dwords a, U32 count, Dwords b) {
  const U32 shift = count % 8 <= 4 ? count % 8 : 0;
  return add_unsigned_65({a.low << shift, a.high << shift | a.low >> 1 >> (31 - shift)}, b, {}).value;
}

/// The flag is bit 64 of the sum, which is its true sign.
Flagged<I64> add_signed_65(I64 a, I64 b, const Context& context) {
  const I64 sum = static_cast<U64>(a) + static_cast<U64>(b);
  const bool overflow = ((a ^ sum) & (b ^ sum)) < 0;
  const bool negative = (sum < 0) != overflow;
  const I64 limit = negative ? std::numeric_limits<I64>::min() : std::numeric_limits<I64>::max();
  return {overflow && context.clamp ? limit : sum, negative};
}

constexpr U32 distance(U32 a, U32 b) { return a > b ? a - b : b - a; }

/// The sum of the bytes' absolute differences; if `masked`, only of those whose reference byte is not zero.
constexpr I64 byte_distances(U32 a, U32 reference, bool masked) {
  U32 sum = 0;
  for (int offset = 0; offset < 32; offset += 8) {
    const U32 wanted = reference >> offset & 0xff;
    sum += masked && wanted == 0 ? 0 : distance(a >> offset & 0xff, wanted);
  }
  return sum;
}

/// The same at four byte offsets of `window`, each added to its own 16-bit total.
U64 sliding_distances(U64 window, U32 reference, U64 totals, bool masked, const Context& context) {
  U64 result = 0;
  for (int i = 0; i < 4; ++i) {
    const I64 total = byte_distances(window >> 8 * i, reference, masked) + static_cast<U16>(totals >> 16 * i);
    result |= U64{context.clamp ? saturate<U16>(total) : static_cast<U16>(total)} << 16 * i;
  }
  return result;
}

void sliding_distances_32(const Frame& frame) {
  const auto& [window, reference, totals, unused] = frame.sources;
  for (int i = 0; i < 4; ++i) {
    for (int lane = 0; lane < kLanes; ++lane) {
      const U32 bytes = join(window[0][lane], window[1][lane]) >> 8 * i;
      const I64 total = byte_distances(bytes, reference[0][lane], true) + totals[i][lane];
      frame.result[i][lane] = frame.context.clamp ? saturate<U32>(total) : total;
    }
  }
}

constexpr U32 average_bytes(U32 a, U32 b, U32 round_up) {
  U32 result = 0;
  for (int offset = 0; offset < 32; offset += 8) {
    result |= ((a >> offset & 0xff) + (b >> offset & 0xff) + (round_up >> offset & 1)) / 2 << offset;
  }
  return result;
}

/// The 16-bit rows that have op_sel keep the other half of their destination; the older ones clear it.
template <class T>
void add_common(VectorTable& t, const std::string& type) {
  constexpr Traits kNewer = sizeof(T) == 2 ? kPreserves : 0;
  constexpr Traits kNewerIfSigned = std::is_signed_v<T> ? kNewer : 0;
  t.add("v_add_" + type, [](T a, T b) -> Exact<T> { return I64{a} + b; }, kNewerIfSigned);
  t.add("v_sub_" + type, [](T a, T b) -> Exact<T> { return I64{a} - b; }, kNewerIfSigned);
  t.add("v_min_" + type, [](T a, T b) { return std::min(a, b); });
  t.add("v_max_" + type, [](T a, T b) { return std::max(a, b); });
  t.add("v_min3_" + type, [](T a, T b, T c) { return std::min(std::min(a, b), c); }, kNewer);
  t.add("v_max3_" + type, [](T a, T b, T c) { return std::max(std::max(a, b), c); }, kNewer);
  t.add("v_med3_" + type, [](T a, T b, T c) { return std::max(std::min(a, b), std::min(std::max(a, b), c)); }, kNewer);
}

void add_sums(VectorTable& t) {
  t.add("v_subrev_u32", [](U32 a, U32 b) -> Exact<U32> { return I64{b} - a; });
  t.add("v_subrev_u16", [](U16 a, U16 b) -> Exact<U16> { return I64{b} - a; });
  t.add("v_add_co_u32", [](U32 a, U32 b, Context x) { return add_with_carry(a, b, false, x); });
  t.add("v_addc_co_u32", [](U32 a, U32 b, bool c, Context x) { return add_with_carry(a, b, c, x); });
  t.add("v_sub_co_u32", [](U32 a, U32 b, Context x) { return subtract_with_borrow(a, b, false, x); });
  t.add("v_subb_co_u32", [](U32 a, U32 b, bool c, Context x) { return subtract_with_borrow(a, b, c, x); });
  t.add("v_subrev_co_u32", [](U32 a, U32 b, Context x) { return subtract_with_borrow(b, a, false, x); });
  t.add("v_subbrev_co_u32", [](U32 a, U32 b, bool c, Context x) { return subtract_with_borrow(b, a, c, x); });
  t.add("v_add3_u32", [](U32 a, U32 b, U32 c) { return a + b + c; });
  t.add("v_xad_u32", [](U32 a, U32 b, U32 c) { return (a ^ b) + c; });
  t.add("v_lshl_add_u32", [](U32 a, U32 n, U32 c) { return shift_left(a, n) + c; });
  t.add("v_add_lshl_u32", [](U32 a, U32 b, U32 n) { return shift_left(a + b, n); });
  t.add("v_lshl_add_u64", [](Dwords a, U32 n, Dwords c) { return shift_and_add(a, n, c); });
}

void add_products(VectorTable& t) {
  t.add("v_mul_lo_u32", [](U32 a, U32 b) { return a * b; });
  t.add("v_mul_hi_u32", [](U32 a, U32 b) { return multiply_high(a, b); });
  t.add("v_mul_hi_i32", [](I32 a, I32 b) { return multiply_high(a, b); });
  t.add("v_mul_lo_u16", [](U16 a, U16 b) -> Exact<U16> { return I64{a} * b; });
  t.add("v_mul_u32_u24", [](U32 a, U32 b) -> Exact<U32> { return u24(a) * u24(b); });
  t.add("v_mul_i32_i24", [](I32 a, I32 b) -> Exact<I32> { return i24(a) * i24(b); });
  t.add("v_mul_hi_u32_u24", [](U32 a, U32 b) -> U32 { return u24(a) * u24(b) >> 32; });
  t.add("v_mul_hi_i32_i24", [](I32 a, I32 b) -> I32 { return i24(a) * i24(b) >> 32; });
  t.add("v_mad_u32_u24", [](U32 a, U32 b, U32 c) -> Exact<U32> { return u24(a) * u24(b) + c; });
  t.add("v_mad_i32_i24", [](I32 a, I32 b, I32 c) -> Exact<I32> { return i24(a) * i24(b) + c; });
  t.add("v_mad_u32_u16", [](U16 a, U16 b, U32 c) -> Exact<U32> { return I64{a} * b + c; });
  t.add("v_mad_i32_i16", [](I16 a, I16 b, I32 c) -> Exact<I32> { return I64{a} * b + c; });
  t.add("v_mad_u16", [](U16 a, U16 b, U16 c) -> Exact<U16> { return I64{a} * b + c; }, kPreserves);
  t.add("v_mad_i16", [](I16 a, I16 b, I16 c) -> Exact<I16> { return I64{a} * b + c; }, kPreserves);
  t.alias("v_mad_legacy_u16", "v_mad_u16");
  t.alias("v_mad_legacy_i16", "v_mad_i16");
  t.add("v_mad_u64_u32",
        [](U32 a, U32 b, Dwords c, Context x) { return add_unsigned_65({a * b, multiply_high(a, b)}, c, x); });
  t.add("v_mad_i64_i32", [](I32 a, I32 b, I64 c, Context x) { return add_signed_65(I64{a} * b, c, x); });
}

void add_pixel_operations(VectorTable& t) {
  t.add("v_lerp_u8", [](U32 a, U32 b, U32 c) { return average_bytes(a, b, c); });
  t.add("v_sad_u8", [](U32 a, U32 b, U32 c) -> Exact<U32> { return byte_distances(a, b, false) + c; });
  t.add("v_msad_u8", [](U32 a, U32 b, U32 c) -> Exact<U32> { return byte_distances(a, b, true) + c; });
  t.add("v_sad_hi_u8", [](U32 a, U32 b, U32 c) -> Exact<U32> { return (byte_distances(a, b, false) << 16) + c; });
  t.add("v_sad_u16", [](U32 a, U32 b, U32 c) -> Exact<U32> {
    return I64{c} + distance(a & 0xffff, b & 0xffff) + distance(a >> 16, b >> 16);
  });
  t.add("v_sad_u32", [](U32 a, U32 b, U32 c) -> Exact<U32> { return I64{c} + distance(a, b); });
  t.add("v_qsad_pk_u16_u8", [](U64 a, U32 b, U64 c, Context x) { return sliding_distances(a, b, c, false, x); });
  t.add("v_mqsad_pk_u16_u8", [](U64 a, U32 b, U64 c, Context x) { return sliding_distances(a, b, c, true, x); });
  constexpr Type kFourDwords{Type::Number::Unsigned, 32, 4};
  t.insert("v_mqsad_u32_u8", {.kernel = sliding_distances_32,
                              .result = kFourDwords,
                              .sources = {type_of<U64>(), type_of<U32>(), kFourDwords}});
}

}  // namespace

void add_integer_rows(VectorTable& t) {
  add_common<U32>(t, "u32");
  add_common<I32>(t, "i32");
  add_common<U16>(t, "u16");
  add_common<I16>(t, "i16");
  add_sums(t);
  add_products(t);
  add_pixel_operations(t);
}

}  // namespace cdnasim::alu
