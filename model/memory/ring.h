#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "model/machine/basics.h"
#include "sim/support/prefetch.h"

namespace cdnasim {

/// A queue whose items keep their serial numbers. It stops allocating once it has reached its working size.
template <class T>
class Ring {
 public:
  bool empty() const { return first_ == end_; }
  std::uint64_t first() const { return first_; }
  std::uint64_t end() const { return end_; }

  T& operator[](std::uint64_t serial) { return items_[serial & mask_]; }
  T& front() { return (*this)[first_]; }
  void pop(std::size_t count = 1) { first_ += count; }

  T& push(const T& item) {
    if (end_ - first_ > mask_) grow();
    return (*this)[end_++] = item;
  }

  /// Some consecutive items, as a value that a loop can keep in registers.
  struct Cursor {
    T* items;
    std::uint64_t mask, first;

    T& operator[](std::size_t index) const { return items[(first + index) & mask]; }
  };

  Cursor from(std::uint64_t serial) { return {items_.data(), mask_, serial}; }

  /// Adds `count` items, which the caller must set.
  Cursor extend(std::size_t count) {
    while (end_ - first_ + count > mask_ + 1) grow();
    return from(std::exchange(end_, end_ + count));
  }

  void prefetch(std::uint64_t serial, int count) const {
    constexpr int kPerLine = divide_up(kHostLineBytes, sizeof(T));
    for (int i = 0; i < count + kPerLine - 1; i += kPerLine) __builtin_prefetch(&items_[(serial + i) & mask_]);
  }

 private:
  [[gnu::noinline]] void grow() {
    std::vector<T> larger(2 * items_.size());
    for (std::uint64_t serial = first_; serial != end_; ++serial)
      larger[serial & (larger.size() - 1)] = (*this)[serial];
    items_ = std::move(larger);
    mask_ = items_.size() - 1;
  }

  std::vector<T> items_ = std::vector<T>(1);
  std::uint64_t mask_ = 0;
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace cdnasim
