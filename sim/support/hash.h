#pragma once

#include <cstdint>

namespace cdnasim {

/// Fibonacci hashing: a number of `bits` bits, from 1 to 64, that depends on all of `value`.
constexpr std::uint64_t hash_bits(std::uint64_t value, int bits) { return value * 0x9E3779B97F4A7C15 >> (64 - bits); }

}  // namespace cdnasim
