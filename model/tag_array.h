// The tags of a set-associative cache with least-recently-used replacement.
#pragma once

#include <cstdint>
#include <memory>

#include "model/physical_line.h"
#include "sim/support/prefetch.h"

namespace cdnasim {

/// Each set lists its lines from the newest to the oldest, eight to a vector, and then a word of state for each if
/// the cache wants one. A lookup has no branch that depends on the data. An empty way holds line 0 and state 0.
class TagArray {
 public:
  /// One set. Inlined, so that it uses the vectors of the function that it is in.
  class Set {
   public:
    Set(std::uint32_t* words, int ways, int vectors) : words_(words), ways_(ways), vectors_(vectors) {}

    /// The line's way, or -1.
    [[gnu::always_inline]] int find(PhysicalLine line) const {
      Words found{};
      Words numbers = kNumbers + 1;
      for (int i = 0; i < vectors_; ++i, numbers += kWords)
        found |= (vector(i) == static_cast<std::int32_t>(line)) & numbers;
      found |= __builtin_shufflevector(found, found, 4, 5, 6, 7, 0, 1, 2, 3);
      found |= __builtin_shufflevector(found, found, 2, 3, 0, 1, 6, 7, 4, 5);
      const int way = (found[0] | found[1]) - 1;
      return way < ways_ ? way : -1;
    }

    int oldest() const { return ways_ - 1; }
    PhysicalLine line(int way) const { return PhysicalLine{words_[way]}; }
    std::uint32_t& state(int way) const { return words_[vectors_ * kWords + way]; }

    /// Drops what `way` holds, and makes `line` the newest.
    [[gnu::always_inline]] void renew(int way, PhysicalLine line) const {
      push(0, way, static_cast<std::uint32_t>(line));
    }
    [[gnu::always_inline]] void renew(int way, PhysicalLine line, std::uint32_t state) const {
      renew(way, line);
      push(vectors_, way, state);
    }

    /// Finds or allocates the line in a cache without state, and says whether it was there.
    [[gnu::always_inline]] bool use(PhysicalLine line) const {
      const int way = find(line);
      renew(way < 0 ? oldest() : way, line);
      return way >= 0;
    }

    /// For a cache without state.
    void remove(int way) const;

    /// Makes the newest line the oldest, in a cache with state.
    void demote_newest() const;

   private:
    static constexpr int kWords = 8;
    using Words = std::int32_t __attribute__((vector_size(4 * kWords), may_alias));
    static constexpr Words kNumbers{0, 1, 2, 3, 4, 5, 6, 7};

    Words& vector(int index) const { return reinterpret_cast<Words*>(words_)[index]; }

    [[gnu::always_inline]] void push(int first_vector, int way, std::uint32_t word) const {
      Words before = Words{} + static_cast<std::int32_t>(word);
      Words numbers = kNumbers;
      for (int i = first_vector; i < first_vector + vectors_; ++i, numbers += kWords) {
        const Words old = vector(i);
        const Words shifted = __builtin_shufflevector(before, old, 7, 8, 9, 10, 11, 12, 13, 14);
        // As a select this becomes a masked store, which the next lookup cannot read back without a stall.
        vector(i) = shifted + ((old - shifted) & (numbers > way));
        before = old;
      }
    }

    friend class TagArray;
    std::uint32_t* words_;
    int ways_;
    int vectors_;
  };

  enum class Kind : std::uint8_t { TagsOnly, WithState };

  TagArray(std::size_t sets, int ways, Kind kind);

  Set operator[](std::size_t set) const { return {&words_[set * words_per_set_], ways_, vectors_}; }

  void prefetch_all() const { prefetch_range(words_.get(), sets_ * words_per_set_ * sizeof(std::uint32_t)); }

  void prefetch(std::size_t set) const {
    __builtin_prefetch(&words_[set * words_per_set_]);
    __builtin_prefetch(&words_[(set + 1) * words_per_set_ - 1]);
  }

 private:
  struct Free {
    void operator()(void* memory) const;
  };

  std::size_t sets_;
  int ways_;
  int vectors_;
  std::size_t words_per_set_;
  std::unique_ptr<std::uint32_t[], Free> words_;
};

}  // namespace cdnasim
