#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "model/memory/physical_line.h"
#include "sim/support/hash.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

/// Gives each line a set, numbered across the channels. The hardware's hashes are unpublished, but no stride is known
/// to crowd one channel, and none does here. The lines of an aligned run get distinct sets, so contiguous data fills a
/// cache exactly.
class AddressHash {
 public:
  AddressHash(std::uint32_t channels, std::uint32_t sets_per_channel)
      : channels_(channels),
        sets_(channels * sets_per_channel),
        power_of_two_(std::has_single_bit(sets_) && channels > 1),
        set_bits_(std::countr_zero(sets_)) {
    for (int fold = 0; int& bits : folds_) bits = std::min(std::countr_zero(channels_) << fold++, 31);
  }

  std::uint32_t sets() const { return sets_; }

  bool is_power_of_two() const { return power_of_two_; }

  CDNASIM_INLINE std::uint32_t set_of(PhysicalLine line) const {
    const auto number = static_cast<std::uint32_t>(line);
    if (!power_of_two_) [[unlikely]]
      return (number + hash_bits(number / sets_, 32)) % sets_;
    std::uint32_t set = (number ^ static_cast<std::uint32_t>(hash_bits(number >> set_bits_, set_bits_))) & (sets_ - 1);
    // The low bits choose the channel, so all the others are folded onto them.
    for (const int bits : folds_) set ^= set >> bits;
    return set;
  }

  std::uint32_t channel(std::uint32_t set) const { return power_of_two_ ? low_bits(set) : set % channels_; }

  /// The channel, if the count of sets is a power of two.
  std::uint32_t low_bits(std::uint32_t set) const { return set & (channels_ - 1); }

 private:
  std::uint32_t channels_, sets_;
  bool power_of_two_;
  int set_bits_;
  std::array<int, 3> folds_{};
};

}  // namespace cdnasim
