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
};

/// What is known about one vector register.
struct Patterned {
  const Pattern* pattern = nullptr;  ///< Null if only its lanes are.
  std::uint32_t shift = 0;           ///< The value of lane 0.
  std::uint16_t number = 0;          ///< Of the pattern, from 1.
  bool unwritten = false;            ///< Its lanes still hold an older value.

  void write_out(Lanes& lanes);
};

}  // namespace cdnasim
