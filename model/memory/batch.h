#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace cdnasim {

/// Records that are gathered and then used up, over and over. A new one holds whatever was in its place before, and a
/// loop can make room once and then write through a pointer.
template <class T>
class Batch {
 public:
  Batch() = default;
  Batch(Batch&& other) noexcept
      : begin_(std::exchange(other.begin_, nullptr)),
        end_(std::exchange(other.end_, nullptr)),
        limit_(std::exchange(other.limit_, nullptr)),
        storage_(std::move(other.storage_)) {}

  T* begin() const { return begin_; }
  T* end() const { return end_; }
  std::size_t size() const { return end_ - begin_; }
  bool empty() const { return end_ == begin_; }
  T& operator[](std::size_t index) const { return begin_[index]; }

  T& add() {
    if (end_ == limit_) [[unlikely]]
      grow(1);
    return *end_++;
  }

  /// Where up to `count` more may be written. They are in the batch once end_at has been called.
  T* room_for(std::size_t count) {
    if (static_cast<std::size_t>(limit_ - end_) < count) [[unlikely]]
      grow(count);
    return end_;
  }

  void end_at(T* end) { end_ = end; }
  void clear() { end_ = begin_; }

 private:
  [[gnu::noinline]] void grow(std::size_t count) {
    const std::size_t used = size();
    storage_.resize(2 * (used + count));
    begin_ = storage_.data();
    end_ = begin_ + used;
    limit_ = begin_ + storage_.size();
  }

  T* begin_ = nullptr;
  T* end_ = nullptr;
  T* limit_ = nullptr;
  std::vector<T> storage_;
};

}  // namespace cdnasim
