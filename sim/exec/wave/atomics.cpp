#include "sim/exec/wave/atomics.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>

#include "sim/support/minifloat.h"

namespace cdnasim {
namespace {

using std::int32_t, std::int64_t, std::uint32_t, std::uint64_t;

template <class T>
T flushed(T value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(T{0}, value) : value;
}

/// A NaN loses, and -0 is below +0.
template <class T>
T smaller(T a, T b) {
  return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b);
}

uint32_t add_halves(const Minifloat& format, uint32_t a, uint32_t b) {
  const auto half = [&](int shift) {
    return format.encode(double{format.decode(a >> shift & 0xFFFF)} + format.decode(b >> shift & 0xFFFF)) << shift;
  };
  return half(0) | half(16);
}

constexpr auto kSwap = [](auto, auto data, auto) { return data; };
constexpr auto kCompareSwap = [](auto old, auto data, auto expected) { return old == expected ? data : old; };
constexpr auto kAdd = [](auto old, auto data, auto) { return old + data; };
constexpr auto kSubtract = [](auto old, auto data, auto) { return old - data; };
constexpr auto kSubtractFrom = [](auto old, auto data, auto) { return data - old; };
constexpr auto kIncrement = [](auto old, auto limit, auto) { return old >= limit ? 0 : old + 1; };
constexpr auto kDecrement = [](auto old, auto limit, auto) { return old == 0 || old > limit ? limit : old - 1; };
constexpr auto kMin = [](auto old, auto data, auto) { return std::min(old, data); };
constexpr auto kMax = [](auto old, auto data, auto) { return std::max(old, data); };
constexpr auto kFloatMin = [](auto old, auto data, auto) { return smaller(old, data); };
constexpr auto kFloatMax = [](auto old, auto data, auto) { return -smaller(-old, -data); };
constexpr auto kAnd = [](auto old, auto data, auto) { return old & data; };
constexpr auto kOr = [](auto old, auto data, auto) { return old | data; };
constexpr auto kXor = [](auto old, auto data, auto) { return old ^ data; };
constexpr auto kMaskOr = [](auto old, auto mask, auto data) { return (old & ~mask) | data; };
constexpr auto kWrap = [](auto old, auto less, auto more) { return old >= less ? old - less : old + more; };
constexpr auto kAddFlushing = [](float old, float data, float) { return flushed(flushed(old) + flushed(data)); };
constexpr auto kAddF16 = [](uint32_t old, uint32_t data, uint32_t) { return add_halves(kF16, old, data); };
constexpr auto kAddBf16 = [](uint32_t old, uint32_t data, uint32_t) { return add_halves(kBf16, old, data); };
constexpr auto kExchangeMarked = [](uint64_t old, uint64_t data, uint64_t) {
  constexpr uint64_t kMarks = 0x8000'0000'8000'0000;
  const uint64_t replaced = ((data & kMarks) >> 31) * 0xFFFF'FFFF;
  return (old & ~replaced) | (data & replaced & ~kMarks);
};

template <class T, const auto& kRule>
constexpr Atomic on() {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  return {[](uint64_t old, uint64_t first, uint64_t second) -> uint64_t {
            const auto value = [](uint64_t bits) { return std::bit_cast<T>(static_cast<Bits>(bits)); };
            return std::bit_cast<Bits>(static_cast<T>(kRule(value(old), value(first), value(second))));
          },
          sizeof(T)};
}

struct Row {
  std::string_view in_lds;
  std::string_view in_memory;
  Atomic atomic;
};

constexpr Row kAtomics[] = {
    {"wrxchg_b32", "swap", on<uint32_t, kSwap>()},
    {"wrxchg_b64", "swap_x2", on<uint64_t, kSwap>()},
    {"cmpst_b32", "cmpswap", on<uint32_t, kCompareSwap>()},
    {"cmpst_b64", "cmpswap_x2", on<uint64_t, kCompareSwap>()},
    {"cmpst_f32", "", on<float, kCompareSwap>()},
    {"cmpst_f64", "", on<double, kCompareSwap>()},
    {"add_u32", "add", on<uint32_t, kAdd>()},
    {"add_u64", "add_x2", on<uint64_t, kAdd>()},
    {"add_f32", "", on<float, kAdd>()},
    {"", "add_f32", on<float, kAddFlushing>()},
    {"add_f64", "add_f64", on<double, kAdd>()},
    {"pk_add_f16", "pk_add_f16", on<uint32_t, kAddF16>()},
    {"pk_add_bf16", "pk_add_bf16", on<uint32_t, kAddBf16>()},
    {"sub_u32", "sub", on<uint32_t, kSubtract>()},
    {"sub_u64", "sub_x2", on<uint64_t, kSubtract>()},
    {"rsub_u32", "", on<uint32_t, kSubtractFrom>()},
    {"rsub_u64", "", on<uint64_t, kSubtractFrom>()},
    {"inc_u32", "inc", on<uint32_t, kIncrement>()},
    {"inc_u64", "inc_x2", on<uint64_t, kIncrement>()},
    {"dec_u32", "dec", on<uint32_t, kDecrement>()},
    {"dec_u64", "dec_x2", on<uint64_t, kDecrement>()},
    {"min_i32", "smin", on<int32_t, kMin>()},
    {"min_i64", "smin_x2", on<int64_t, kMin>()},
    {"min_u32", "umin", on<uint32_t, kMin>()},
    {"min_u64", "umin_x2", on<uint64_t, kMin>()},
    {"min_f32", "", on<float, kFloatMin>()},
    {"min_f64", "min_f64", on<double, kFloatMin>()},
    {"max_i32", "smax", on<int32_t, kMax>()},
    {"max_i64", "smax_x2", on<int64_t, kMax>()},
    {"max_u32", "umax", on<uint32_t, kMax>()},
    {"max_u64", "umax_x2", on<uint64_t, kMax>()},
    {"max_f32", "", on<float, kFloatMax>()},
    {"max_f64", "max_f64", on<double, kFloatMax>()},
    {"and_b32", "and", on<uint32_t, kAnd>()},
    {"and_b64", "and_x2", on<uint64_t, kAnd>()},
    {"or_b32", "or", on<uint32_t, kOr>()},
    {"or_b64", "or_x2", on<uint64_t, kOr>()},
    {"xor_b32", "xor", on<uint32_t, kXor>()},
    {"xor_b64", "xor_x2", on<uint64_t, kXor>()},
    {"mskor_b32", "", on<uint32_t, kMaskOr>()},
    {"mskor_b64", "", on<uint64_t, kMaskOr>()},
    {"wrap_b32", "", on<uint32_t, kWrap>()},
    {"condxchg32_b64", "", on<uint64_t, kExchangeMarked>()},
};

std::optional<Atomic> find(std::string_view name, std::string_view Row::* column) {
  const Row* row = std::ranges::find(kAtomics, name, column);
  return row == std::end(kAtomics) ? std::nullopt : std::optional(row->atomic);
}

}  // namespace

std::optional<Atomic> lds_atomic(std::string_view name) { return find(name, &Row::in_lds); }
std::optional<Atomic> memory_atomic(std::string_view name) { return find(name, &Row::in_memory); }

}  // namespace cdnasim
