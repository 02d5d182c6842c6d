// The tags of a cache with few sets and many ways, such as the vector L1, with least-recently-used replacement.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "model/machine/memory_values.h"
#include "model/memory/physical_line.h"
#include "sim/support/prefetch.h"

namespace cdnasim {

/// Lines stay in their ways, and a ring of links keeps their order, so only a search costs more with more ways.
class WideSets {
 public:
  static constexpr int kMostWays = kMostL1Ways;

  class Set {
   public:
    explicit Set(int ways) : blocks_(divide_up(ways, kBlock)) {
      for (int way = 0; way < ways; ++way) link(way, (way + 1) % ways);
    }

    /// The line's way, or -1. Inlined, so that it uses the vectors of the function that it is in.
    [[gnu::always_inline]] int find(PhysicalLine line) const {
      const auto* vectors = reinterpret_cast<const Words*>(tags_.data());
      const auto tag = static_cast<std::int32_t>(line);
      for (int block = 0; block < blocks_; ++block, vectors += 4) {
        Words equal = (vectors[0] == tag) | (vectors[1] == tag) | (vectors[2] == tag) | (vectors[3] == tag);
        const auto quarters = __builtin_bit_cast(Quarters, equal);
        if ((quarters[0] | quarters[1] | quarters[2] | quarters[3]) == 0) continue;
        int way = 0;
        for (int i = 0; i < kBlock; ++i) way = std::max(way, tags_[block * kBlock + i] == line ? i : 0);
        return block * kBlock + way;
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

    void prefetch(int ways) const {
      prefetch_range(this, sizeof blocks_ + sizeof oldest_ + ways);
      prefetch_range(tags_.data(), sizeof(PhysicalLine) * ways);
    }

   private:
    static constexpr int kBlock = 32;
    using Words = std::int32_t __attribute__((vector_size(32), may_alias));
    using Quarters = std::int64_t __attribute__((vector_size(32)));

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
    for (const Set& set : sets_) set.prefetch(ways_);
  }

 private:
  std::vector<Set> sets_;
  int ways_;
};

}  // namespace cdnasim
