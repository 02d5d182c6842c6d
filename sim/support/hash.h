#pragma once

#include <cstdint>
#include <initializer_list>

namespace cdnasim {

/// Fibonacci hashing: a number of `bits` bits, from 1 to 64, that depends on all of `value`.
constexpr std::uint64_t hash_bits(std::uint64_t value, int bits) { return value * 0x9E3779B97F4A7C15 >> (64 - bits); }

/// From 0 up to 1, evenly spread, and the same for the same values.
constexpr double random_share(std::initializer_list<std::uint64_t> values) {
  std::uint64_t state = 1;
  for (const std::uint64_t value : values) state = hash_bits((state ^ state >> 32) + value, 64);
  return static_cast<double>(hash_bits(state ^ state >> 32, 24)) / (1 << 24);
}

}  // namespace cdnasim
