// The tags of a set-associative cache with least-recently-used replacement.
#pragma once

#include <cstdint>
#include <memory>

#include "model/memory/physical_line.h"
#include "sim/support/prefetch.h"

namespace cdnasim {

/// Each set lists its lines from the newest to the oldest, eight to a vector, and then a word of state for each.
/// A lookup has no branch that depends on the data. An empty way holds line 0 and state 0.
class TagArray {
 public:
  /// One set. Inlined, so that it uses the vectors of the function that it is in.
  class Set {
   public:
    Set(std::uint32_t* words, int ways, int vectors) : words_(words), ways_(ways), vectors_(vectors) {}

    /// The line's way, or -1.
    [[gnu::always_inline]] int find(PhysicalLine line) const {
      return vectors_ == kUsualVectors ? find(kUsualVectors, line) : find(vectors_, line);
    }

    int oldest() const { return ways_ - 1; }
    PhysicalLine line(int way) const { return PhysicalLine{words_[way]}; }
    std::uint32_t& state(int way) const { return words_[vectors_ * kWords + way]; }

    /// Drops what `way` holds, and makes `line` the newest.
    [[gnu::always_inline]] void renew(int way, PhysicalLine line, std::uint32_t new_state) const {
      push(words_, way, static_cast<std::uint32_t>(line));
      push(&state(0), way, new_state);
    }

    /// Makes the newest line the oldest.
    void demote_newest() const;

   private:
    static constexpr int kWords = 8;
    using Words = std::int32_t __attribute__((vector_size(4 * kWords), may_alias));
    static constexpr Words kNumbers{0, 1, 2, 3, 4, 5, 6, 7};

    static constexpr int kUsualVectors = 2;  ///< Its loops are unrolled.

    [[gnu::always_inline]] int find(int vectors, PhysicalLine line) const {
      Words found{};
      Words numbers = kNumbers + 1;
      for (int i = 0; i < vectors; ++i, numbers += kWords)
        found |= (reinterpret_cast<Words*>(words_)[i] == static_cast<std::int32_t>(line)) & numbers;
      found |= __builtin_shufflevector(found, found, 4, 5, 6, 7, 0, 1, 2, 3);
      found |= __builtin_shufflevector(found, found, 2, 3, 0, 1, 6, 7, 4, 5);
      const int way = (found[0] | found[1]) - 1;
      return way < ways_ ? way : -1;
    }

    [[gnu::always_inline]] void push(std::uint32_t* words, int way, std::uint32_t word) const {
      vectors_ == kUsualVectors ? push(kUsualVectors, words, way, word) : push(vectors_, words, way, word);
    }

    [[gnu::always_inline]] static void push(int vectors, std::uint32_t* words, int way, std::uint32_t word) {
      Words before = Words{} + static_cast<std::int32_t>(word);
      Words numbers = kNumbers;
      for (int i = 0; i < vectors; ++i, numbers += kWords) {
        const Words old = reinterpret_cast<Words*>(words)[i];
        const Words shifted = __builtin_shufflevector(before, old, 7, 8, 9, 10, 11, 12, 13, 14);
        // Without volatile this becomes a masked store, which is many times slower on AMD hosts.
        reinterpret_cast<volatile Words*>(words)[i] = numbers > way ? old : shifted;
        before = old;
      }
    }

    friend class TagArray;
    std::uint32_t* words_;
    int ways_;
    int vectors_;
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

  /// All the sets, as a value that a loop can keep in registers.
  struct View {
    std::uint32_t* words;
    int ways, vectors;
    std::size_t words_per_set;

    Set operator[](std::size_t set) const { return {&words[set * words_per_set], ways, vectors}; }

    void prefetch(std::size_t set) const {
      __builtin_prefetch(&words[set * words_per_set]);
      __builtin_prefetch(&words[(set + 1) * words_per_set - 1]);
    }
  };

  View view() const { return {words_.get(), ways_, vectors_, words_per_set_}; }
  Set operator[](std::size_t set) const { return view()[set]; }
  void prefetch(std::size_t set) const { view().prefetch(set); }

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
