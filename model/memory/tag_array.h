// The tags of a set-associative cache with least-recently-used replacement.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>

#include "model/memory/physical_line.h"
#include "model/memory/word_search.h"
#include "sim/support/prefetch.h"

namespace cdnasim {

/// Each set lists its lines from the newest to the oldest, in blocks of one host cache line, and then a word of state
/// for each. An empty way holds line 0 and state 0.
class TagArray {
 public:
  static constexpr int kBlockWays = kSearchedWords;

  class Set {
   public:
    Set(std::uint32_t* words, int ways, int blocks) : words_(words), ways_(ways), blocks_(blocks) {}

    /// The line's way, or -1.
    CDNASIM_INLINE int find(PhysicalLine line) const {
      for (int first = 0; first < blocks_ * kBlockWays; first += kBlockWays) {
        if (const unsigned equal = equal_words(words_ + first, static_cast<std::uint32_t>(line)); equal != 0)
          return first + std::countr_zero(equal);
      }
      return -1;
    }

    /// The oldest way whose state has any of `bits`, or -1.
    CDNASIM_INLINE int oldest_with(std::uint32_t bits) const {
      for (int first = (blocks_ - 1) * kBlockWays; first >= 0; first -= kBlockWays) {
        if (const std::uint16_t with = ~equal_words(&state(first), 0, bits); with != 0)
          return first + static_cast<int>(std::bit_width(with)) - 1;
      }
      return -1;
    }

    int oldest() const { return ways_ - 1; }
    PhysicalLine line(int way) const { return PhysicalLine{words_[way]}; }
    std::uint32_t& state(int way) const { return words_[blocks_ * kBlockWays + way]; }

    /// Drops what `way` holds, and makes `line` the newest.
    CDNASIM_INLINE void renew(int way, PhysicalLine line, std::uint32_t new_state) const {
      push(words_, way, static_cast<std::uint32_t>(line));
      push(&state(0), way, new_state);
    }

    /// Makes the newest line the oldest.
    void demote_newest() const {
      rotate(words_, ways_);
      rotate(&state(0), ways_);
    }

   private:
    static constexpr int kWords = 8;
    using Words = std::int32_t __attribute__((vector_size(4 * kWords), may_alias));

    CDNASIM_INLINE void push(std::uint32_t* words, int way, std::uint32_t word) const {
      Words before = Words{} + static_cast<std::int32_t>(word);
      Words numbers{0, 1, 2, 3, 4, 5, 6, 7};
      for (int i = 0; i < blocks_ * kBlockWays / kWords; ++i, numbers += kWords) {
        const Words old = reinterpret_cast<Words*>(words)[i];
        const Words shifted = __builtin_shufflevector(before, old, 7, 8, 9, 10, 11, 12, 13, 14);
        // Without volatile this becomes a masked store, which is many times slower on AMD hosts.
        reinterpret_cast<volatile Words*>(words)[i] = numbers > way ? old : shifted;
        before = old;
      }
    }

    static void rotate(std::uint32_t* words, int count);

    friend class TagArray;
    std::uint32_t* words_;
    int ways_;
    int blocks_;
  };

  TagArray(std::size_t sets, int ways);
  TagArray(const TagArray& other);
  TagArray(TagArray&&) = default;
  TagArray& operator=(TagArray&&) = default;

  /// Empties the ways of the set that hold one of the `count` lines from `first`.
  void evict(std::size_t set, PhysicalLine first, std::uint32_t count);

  /// Calls `visit` with each line that it holds.
  template <class Visit>
  void for_each_line(const Visit& visit) const {
    for (std::size_t set = 0; set < sets_; ++set) {
      for (int way = 0; way < ways_; ++way) {
        if (const PhysicalLine line = (*this)[set].line(way); line != PhysicalLine{}) visit(line);
      }
    }
  }

  /// Keeps only these bits of every state.
  void mask_states(std::uint32_t kept);

  Set operator[](std::size_t set) const { return {&words_[set * words_per_set_], ways_, blocks_}; }

  /// The same if it has kBlockWays ways. The compiler then knows the set's size.
  Set block(std::size_t set) const { return {&words_[set * 2 * kBlockWays], kBlockWays, 1}; }

  void prefetch(std::size_t set) const { prefetch_range(&words_[set * words_per_set_], 2 * kHostLineBytes); }

 private:
  struct Free {
    void operator()(void* memory) const;
  };

  std::size_t sets_;
  int ways_;
  int blocks_;
  std::size_t words_per_set_;
  std::unique_ptr<std::uint32_t[], Free> words_;
};

}  // namespace cdnasim
