// The tags of a set-associative cache with least-recently-used replacement.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

#include "model/footprint.h"

namespace cdnasim {

/// Spreads lines evenly whatever their stride. The hardware's hashes are unpublished, but no stride is known to crowd
/// one channel. Lines of one aligned run of `places` keep distinct places, so contiguous data fills a cache exactly.
inline std::uint32_t hashed_place(Line line, std::uint32_t places) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const auto number = static_cast<std::uint64_t>(line);
  if (!std::has_single_bit(places)) return (number + (number / places * kGoldenRatio >> 32)) % places;
  const int bits = std::countr_zero(places);
  std::uint32_t place = (number ^ (number >> bits) * kGoldenRatio >> 32 >> (32 - bits)) & (places - 1);
  // The low bits choose the channel, so they must depend on all the others.
  for (const int shift : {4, 8, 16}) place ^= place >> shift;
  return place;
}

/// `State` is what a cache keeps beside each tag; all zeros must be a valid value of it.
template <class State>
class TagArray {
 public:
  struct Entry {
    Line line;
    State state;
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
    if (!hit) way = first_equal(recency(set), 0, 0);
    marks(set)[way] = mark_of(line);
    make_newest(set, way);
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

  void prefetch(std::size_t set) const { __builtin_prefetch(marks(set)); }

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

  int first_equal(const std::uint8_t* bytes, int from, std::uint8_t value) const {
    const void* found = std::memchr(bytes + from, value, ways_ - from);
    return found != nullptr ? static_cast<int>(static_cast<const std::uint8_t*>(found) - bytes) : -1;
  }

  int find_way(std::size_t set, Line line) const {
    const std::uint8_t mark = mark_of(line);
    int way = first_equal(marks(set), 0, mark);
    while (way >= 0 && entries_[set * ways_ + way].line != line) way = first_equal(marks(set), way + 1, mark);
    return way;
  }

  void make_newest(std::size_t set, int way) {
    std::uint8_t* ranks = recency(set);
    const auto old = static_cast<std::int8_t>(ranks[way]);
    for (int first = 0; first < padded_ways_; first += sizeof(Bytes)) {
      Bytes& some = *reinterpret_cast<Bytes*>(ranks + first);
      some += some > old;  // A true comparison is -1.
    }
    ranks[way] = static_cast<std::uint8_t>(ways_ - 1);
  }

  std::size_t sets_;
  int ways_;
  int padded_ways_;
  std::unique_ptr<std::uint8_t[], Free> bytes_;
  std::unique_ptr<Entry[], Free> entries_;
};

}  // namespace cdnasim
