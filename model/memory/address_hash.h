#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "model/memory/physical_line.h"
#include "sim/support/hash.h"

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
        channel_bits_(std::countr_zero(channels_)),
        set_bits_(std::countr_zero(sets_)) {}

  std::uint32_t sets() const { return sets_; }

  std::uint32_t set_of(PhysicalLine line) const {
    const auto number = static_cast<std::uint64_t>(line);
    if (!power_of_two_) return (number + hash_bits(number / sets_, 32)) % sets_;
    return folded(static_cast<std::uint32_t>(line));
  }

  /// Of each request's `line`, in a loop that the host's vectors can run.
  template <class Requests>
  [[gnu::always_inline]] void sets_of(const Requests& requests, std::uint32_t* __restrict sets) const {
    if (!power_of_two_) {
      for (std::size_t i = 0; i < requests.size(); ++i) sets[i] = set_of(requests[i].line);
      return;
    }
    for (std::size_t i = 0; i < requests.size(); ++i) sets[i] = folded(static_cast<std::uint32_t>(requests[i].line));
  }

  std::uint32_t channel(std::uint32_t set) const { return power_of_two_ ? set & (channels_ - 1) : set % channels_; }

 private:
  std::uint32_t folded(std::uint32_t line) const {
    std::uint32_t set = (line ^ static_cast<std::uint32_t>(hash_bits(line >> set_bits_, set_bits_))) & (sets_ - 1);
    // The low bits choose the channel, so all the others are folded onto them.
    for (const int times : {1, 2, 4}) set ^= set >> std::min(times * channel_bits_, 31);
    return set;
  }

  std::uint32_t channels_, sets_;
  bool power_of_two_;
  int channel_bits_, set_bits_;
};

}  // namespace cdnasim
