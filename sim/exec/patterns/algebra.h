// Sums, products and comparisons of patterned values. Each operation gives no pattern, or nothing, where the lanes
// might not all behave alike, and passes that on.
#pragma once

#include <bit>
#include <optional>

#include "sim/exec/patterns/patterns.h"

namespace cdnasim {

/// A pair of registers.
struct WidePatterned {
  Patterned low, high;
  bool carries = false;  ///< Out of a sum, in every lane.
};

class Algebra {
 public:
  using Value = const Patterned&;
  using Wide = const WidePatterned&;

  explicit Algebra(Patterns& patterns) : patterns_(&patterns) {}

  Patterned constant(std::uint32_t value) const { return patterns_->uniform(value); }

  CDNASIM_INLINE Patterned multiply_add(Value a, std::uint32_t factor, Value b) const {
    return a.pattern != nullptr && b.pattern != nullptr ? patterns_->multiply_add(a, factor, b) : Patterned{};
  }

  CDNASIM_INLINE Patterned add(Value a, Value b) const { return multiply_add(a, 1, b); }
  Patterned subtract(Value a, Value b) const { return multiply_add(b, ~0U, a); }

  Patterned multiply_add(Value a, Value b, Value c) const {
    if (b.is_uniform()) return multiply_add(a, b.shift, c);
    return a.is_uniform() ? multiply_add(b, a.shift, c) : Patterned{};
  }

  Patterned shift_add(Value a, Value count, Value b) const {
    return count.is_uniform() ? multiply_add(a, 1U << count.shift % 32, b) : Patterned{};
  }

  /// An `or` of values that have no bit in common is a sum.
  Patterned shift_or(Value a, Value count, Value b) const {
    if (a.pattern == nullptr || (possible_bits(a) << count.shift % 32 & possible_bits(b)) != 0) return {};
    return shift_add(a, count, b);
  }

  /// Where the bits that are shifted out are all that differs, as when a sign is extended.
  Patterned shift_right_signed(Value a, Value count) const {
    const int bits = static_cast<int>(count.shift % 32);
    if (!count.is_uniform() || wraps(a) || a.lowest() >> bits != a.highest() >> bits) return {};
    return constant(static_cast<std::int32_t>(a.shift) >> bits);
  }

  /// a * factor + b, where the upper half comes out the same in all lanes.
  WidePatterned multiply_add(Wide a, std::uint32_t factor, Wide b) const {
    if (!a.high.is_uniform() || !b.high.is_uniform() || wraps(a.low) || wraps(b.low)) return {};
    const auto upper_half = [&](std::uint64_t a_low, std::uint64_t b_low) { return (a_low * factor + b_low) >> 32; };
    const std::uint64_t carried = upper_half(a.low.lowest(), b.low.lowest());
    const std::uint64_t high = std::uint64_t{a.high.shift} * factor + b.high.shift + carried;
    if (carried != upper_half(a.low.highest(), b.low.highest())) return {};
    return {multiply_add(a.low, factor, b.low), constant(high), high >> 32 != 0};
  }

  WidePatterned multiply_add(Value a, Value b, Wide c) const {
    if (!a.is_uniform() && !b.is_uniform()) return {};
    return b.is_uniform() ? multiply_add({a, constant(0)}, b.shift, c) : multiply_add({b, constant(0)}, a.shift, c);
  }

  /// By at most `most` bits.
  WidePatterned shift_add(Wide a, Value count, Wide b, std::uint32_t most) const {
    return count.is_uniform() && count.shift <= most ? multiply_add(a, 1U << count.shift, b) : WidePatterned{};
  }

  /// Whether a < b as unsigned numbers, if that is the same in all lanes.
  static std::optional<bool> less(Value a, Value b) {
    if (wraps(a) || wraps(b)) return std::nullopt;
    if (a.highest() < b.lowest()) return true;
    return a.lowest() >= b.highest() ? std::optional(false) : std::nullopt;
  }

  static std::optional<bool> less_signed(Patterned a, Patterned b) {
    a.shift ^= 1U << 31;
    b.shift ^= 1U << 31;
    return less(a, b);
  }

 private:
  static bool wraps(Value a) { return a.lowest() < 0 || a.highest() >> 32 != 0; }

  /// Those that some lane may have set.
  static std::uint32_t possible_bits(Value a) {
    if (wraps(a)) return ~0U;
    return a.shift | ((std::uint64_t{1} << std::bit_width(static_cast<std::uint64_t>(a.lowest() ^ a.highest()))) - 1);
  }

  Patterns* patterns_;
};

}  // namespace cdnasim
