// The tags of a cache with few sets and many ways, such as the vector L1, with least-recently-used replacement.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <vector>

#include "model/machine/memory_values.h"
#include "model/memory/physical_line.h"
#include "model/memory/word_search.h"
#include "sim/support/prefetch.h"

namespace cdnasim {

/// Lines stay in their ways, and a ring of links keeps their order, so only a search costs more with more ways.
class WideSets {
 public:
  static constexpr int kMostWays = kMostL1Ways;
  static constexpr int kBlock = 64;

  class Set {
   public:
    explicit Set(int ways) : blocks_(divide_up(ways, kBlock)) {
      for (int way = 0; way < ways; ++way) link(way, (way + 1) % ways);
    }

    /// The line's way, or -1. Only with kAnyWays may the set have more than kBlock.
    template <bool kAnyWays = true>
    CDNASIM_INLINE int find(PhysicalLine line) const {
      for (int first = 0; first < (kAnyWays ? blocks_ : 1) * kBlock; first += kBlock) {
        const auto* vectors = reinterpret_cast<const Words*>(&tags_[first]);
        auto equal = vectors[0] == static_cast<std::uint32_t>(line);
#pragma GCC unroll 8
        for (int i = 1; i < kBlock / kWords; ++i) equal |= vectors[i] == static_cast<std::uint32_t>(line);
        const auto quarters = __builtin_bit_cast(Quarters, equal);
        if ((quarters[0] | quarters[1] | quarters[2] | quarters[3]) != 0) return way_in_block(first, line);
      }
      return -1;
    }

    bool holds(int way, PhysicalLine line) const { return way >= 0 && tags_[way] == line; }

    /// Replaces the oldest line.
    void add(PhysicalLine line) {
      tags_[oldest_] = line;
      oldest_ = newer_[oldest_];
    }

    void renew(int way) {
      make_oldest(way);
      oldest_ = newer_[way];
    }

    void remove(int way) {
      make_oldest(way);
      tags_[way] = {};
    }

    void prefetch() const {
      prefetch_range(this, sizeof blocks_ + sizeof oldest_ + kBlock);
      prefetch_range(tags_.data(), sizeof(PhysicalLine) * kBlock);
    }

   private:
    static constexpr int kWords = 8;
    using Words = std::uint32_t __attribute__((vector_size(4 * kWords), may_alias));
    using Quarters = std::int64_t __attribute__((vector_size(32)));

    CDNASIM_INLINE int way_in_block(int first, PhysicalLine line) const {
      // Has the tags read again, or the search above would keep them all in registers for this.
      std::atomic_signal_fence(std::memory_order_seq_cst);
      const auto* words = reinterpret_cast<const std::uint32_t*>(&tags_[first]);
      std::uint64_t ways = 0;
#pragma GCC unroll 4
      for (int i = 0; i < kBlock; i += kSearchedWords)
        ways |= std::uint64_t{equal_words(words + i, static_cast<std::uint32_t>(line))} << i;
      return first + std::countr_zero(ways);
    }

    void link(int older, int newer) {
      newer_[older] = newer;
      older_[newer] = older;
    }

    void make_oldest(int way) {
      if (way == oldest_) return;
      link(older_[way], newer_[way]);
      link(older_[oldest_], way);
      link(way, oldest_);
      oldest_ = way;
    }

    int blocks_;
    int oldest_ = 0;
    std::array<std::uint8_t, kMostWays> newer_{}, older_{};  ///< The oldest comes after the newest.
    alignas(kHostLineBytes) std::array<PhysicalLine, kMostWays> tags_{};
  };

  WideSets(int sets, int ways) : sets_(sets, Set(ways)), ways_(ways) {}

  Set& operator[](std::size_t set) { return sets_[set]; }

  void clear() { std::ranges::fill(sets_, Set(ways_)); }

  void prefetch() const {
    for (const Set& set : sets_) set.prefetch();
  }

 private:
  std::vector<Set> sets_;
  int ways_;
};

}  // namespace cdnasim
