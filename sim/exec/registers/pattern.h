// Addresses are mostly one of a few patterns across the lanes, plus a number that is the same in all of them.
// A wave that keeps only that pair never touches its 256-byte registers, which would not fit the host's caches.
#pragma once

#include <cstdint>

#include "model/machine/basics.h"

namespace cdnasim {

struct Pattern {
  explicit Pattern(const Lanes& lanes);

  Lanes distances;  ///< From lane 0.
  std::int32_t lowest = 0, highest = 0;
  std::uint64_t hash = 0;  ///< Of all the distances.
};

/// What is known about one vector register.
struct Patterned {
  static constexpr std::uint16_t kUniform = 1;  ///< The number of the pattern whose lanes are all equal.

  const Pattern* pattern = nullptr;  ///< Null if only its lanes are.
  std::uint32_t shift = 0;           ///< The value of lane 0.
  std::uint16_t number = 0;          ///< Of the pattern, from 1.
  bool unwritten = false;            ///< Its lanes still hold an older value.

  bool is_uniform() const { return number == kUniform; }

  // Of the lanes' values, if none has wrapped round.
  std::int64_t lowest() const { return std::int64_t{shift} + pattern->lowest; }
  std::int64_t highest() const { return std::int64_t{shift} + pattern->highest; }

  /// For a register whose lanes have not been given this value.
  Patterned unwritten_copy() const { return {pattern, shift, number, true}; }

  void write_out(Lanes& lanes);
};

}  // namespace cdnasim
