// The tags of a set-associative cache with least-recently-used replacement.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "model/footprint.h"

namespace cdnasim {

struct NoState {};

/// `State` is what a cache keeps beside each tag; all zeros must be a valid value of it.
template <class State>
class TagArray {
 public:
  struct Entry {
    Line line;
    [[no_unique_address]] State state;
  };

  struct Lookup {
    Entry* entry;  ///< After a miss it still holds the victim, until the caller overwrites it.
    bool hit;
  };

  TagArray(std::size_t sets, int ways)
      : sets_(sets),
        ways_(ways),
        padded_ways_(round_up<int>(ways, sizeof(Bytes))),
        bytes_(zeroed<std::uint8_t>(sets * 2 * padded_ways_)),
        entries_(zeroed<Entry>(sets * ways)) {}

  /// Finds the line or gives it the oldest way, and makes it the newest.
  Lookup use(std::size_t set, Line line) {
    int way = find_way(set, line);
    const bool hit = way >= 0;
    if (!hit) way = victim(set);
    make_newest(set, way, mark_of(line));
    return {&entries_[set * ways_ + way], hit};
  }

  Entry* find(std::size_t set, Line line) {
    const int way = find_way(set, line);
    return way >= 0 ? &entries_[set * ways_ + way] : nullptr;
  }

  /// Makes the line, if present, the next victim; with `remove` it also stops being found.
  void demote(std::size_t set, Line line, bool remove) {
    const int way = find_way(set, line);
    if (way < 0) return;
    std::uint8_t* ranks = recency(set);
    const std::uint8_t old = ranks[way];
    for (int other = 0; other < ways_; ++other) ranks[other] += ranks[other] < old && marks(set)[other] != 0 ? 1 : 0;
    ranks[way] = 0;
    if (remove) marks(set)[way] = 0;
  }

  /// Every way, empty or not.
  std::span<Entry> entries() { return {entries_.get(), sets_ * ways_}; }

  void prefetch(std::size_t set) const {
    constexpr std::size_t kHostLineBytes = 64;
    __builtin_prefetch(marks(set));
    const auto* first = reinterpret_cast<const char*>(&entries_[set * ways_]);
    for (std::size_t offset = 0; offset < ways_ * sizeof(Entry); offset += kHostLineBytes)
      __builtin_prefetch(first + offset);
  }

 private:
  using Bytes = std::int8_t __attribute__((vector_size(16), aligned(1), may_alias));

  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  /// calloc leaves pages untouched, so a large cache costs memory only for the sets that are used.
  template <class T>
  static T* zeroed(std::size_t count) {
    void* memory = std::calloc(count, sizeof(T));
    if (memory == nullptr) throw std::bad_alloc();
    return static_cast<T*>(memory);
  }

  // Each set has a byte for each way that rules out most tags unread (0 if empty), then a byte that ranks it by
  // recency (0 is the next victim). Both are searched and updated 16 ways at a time.
  std::uint8_t* marks(std::size_t set) const { return &bytes_[set * 2 * padded_ways_]; }
  std::uint8_t* recency(std::size_t set) const { return marks(set) + padded_ways_; }

  static std::uint8_t mark_of(Line line) {
    const auto mark = static_cast<std::uint8_t>(static_cast<std::uint64_t>(line) * 0xD6E8FEB86659FD93 >> 56);
    return mark != 0 ? mark : 1;
  }

  /// One bit for each of 16 bytes that equals `value`.
  static unsigned equal_bits(const std::uint8_t* bytes, std::uint8_t value) {
    const Bytes equal = *reinterpret_cast<const Bytes*>(bytes) == static_cast<std::int8_t>(value);
#ifdef __SSE2__
    return _mm_movemask_epi8(reinterpret_cast<__m128i>(equal));
#else
    unsigned bits = 0;
    for (unsigned i = 0; i < sizeof equal; ++i) bits |= (equal[i] & 1U) << i;
    return bits;
#endif
  }

  int find_way(std::size_t set, Line line) const {
    const std::uint8_t mark = mark_of(line);
    for (int first = 0; first < padded_ways_; first += sizeof(Bytes)) {
      for (unsigned bits = equal_bits(marks(set) + first, mark); bits != 0; bits &= bits - 1) {
        const int way = first + std::countr_zero(bits);
        if (entries_[set * ways_ + way].line == line) return way;
      }
    }
    return -1;
  }

  /// Some way always has rank 0, and it comes before the padding.
  int victim(std::size_t set) const {
    int way = 0;
    for (int first = padded_ways_ - static_cast<int>(sizeof(Bytes)); first >= 0; first -= sizeof(Bytes)) {
      const unsigned bits = equal_bits(recency(set) + first, 0);
      way = bits != 0 ? first + std::countr_zero(bits) : way;
    }
    return way;
  }

  /// Writes whole vectors: reading one back soon after a store to one of its bytes would stall the host.
  void make_newest(std::size_t set, int way, std::uint8_t mark) {
    const auto old_rank = static_cast<std::int8_t>(recency(set)[way]);
    const Bytes top_rank = Bytes{} + static_cast<std::int8_t>(ways_ - 1);
    const Bytes new_mark = Bytes{} + static_cast<std::int8_t>(mark);
    Bytes* const set_marks = reinterpret_cast<Bytes*>(marks(set));
    const int vectors = padded_ways_ / static_cast<int>(sizeof(Bytes));
    Bytes numbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (int i = 0; i < vectors; ++i, numbers += 16) {
      // A true comparison is all ones, or -1.
      const Bytes chosen = numbers == static_cast<std::int8_t>(way);
      Bytes& ranks = set_marks[vectors + i];
      ranks = (chosen & top_rank) | (~chosen & (ranks + (ranks > old_rank)));
      set_marks[i] = (chosen & new_mark) | (~chosen & set_marks[i]);
    }
  }

  std::size_t sets_;
  int ways_;
  int padded_ways_;
  std::unique_ptr<std::uint8_t[], Free> bytes_;
  std::unique_ptr<Entry[], Free> entries_;
};

}  // namespace cdnasim
