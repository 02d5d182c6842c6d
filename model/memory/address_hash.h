#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "model/memory/physical_line.h"
#include "sim/support/hash.h"

namespace cdnasim {

/// Gives each line a place: a set of a channel. The hardware's hashes are unpublished, but no stride is known to crowd
/// one channel, and none does here. The lines of an aligned run keep distinct places, so contiguous data fills a cache
/// exactly.
class AddressHash {
 public:
  AddressHash(std::uint32_t channels, std::uint32_t sets)
      : channels_(channels),
        places_(channels * sets),
        power_of_two_(std::has_single_bit(places_) && channels > 1),
        channel_bits_(std::countr_zero(channels_)),
        place_bits_(std::countr_zero(places_)) {}

  std::uint32_t places() const { return places_; }

  std::uint32_t place(PhysicalLine line) const {
    const auto number = static_cast<std::uint64_t>(line);
    if (!power_of_two_) return (number + hash_bits(number / places_, 32)) % places_;
    return folded(static_cast<std::uint32_t>(line));
  }

  /// Of each request's `line`, in a loop that the host's vectors can run.
  template <class Requests>
  [[gnu::always_inline]] void place_all(const Requests& requests, std::uint32_t* __restrict places) const {
    if (!power_of_two_) {
      for (std::size_t i = 0; i < requests.size(); ++i) places[i] = place(requests[i].line);
      return;
    }
    for (std::size_t i = 0; i < requests.size(); ++i) places[i] = folded(static_cast<std::uint32_t>(requests[i].line));
  }

  std::uint32_t channel(std::uint32_t place) const {
    return power_of_two_ ? place & (channels_ - 1) : place % channels_;
  }

 private:
  std::uint32_t folded(std::uint32_t line) const {
    std::uint32_t place =
        (line ^ static_cast<std::uint32_t>(hash_bits(line >> place_bits_, place_bits_))) & (places_ - 1);
    // The low bits choose the channel, so all the others are folded onto them.
    for (const int times : {1, 2, 4}) place ^= place >> std::min(times * channel_bits_, 31);
    return place;
  }

  std::uint32_t channels_, places_;
  bool power_of_two_;
  int channel_bits_, place_bits_;
};

}  // namespace cdnasim
