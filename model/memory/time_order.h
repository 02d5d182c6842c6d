#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "model/memory/l2_request.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

/// Sorts a window's messages by the issue slot in which they were sent. All are first counted, and then all placed.
template <class Message>
class TimeOrder {
 public:
  /// A loop over the result may read this far beyond its end, so as to prefetch without a test.
  static constexpr std::size_t kLookAhead = 24;

  void begin(Window window) {
    begin_ = window.begin;
    starts_.assign(2 * (window.end - window.begin) / kIssueSlot + 1, 0);
  }

  /// Within a slot, the `late` ones come last, and all are otherwise in the order in which they are placed.
  CDNASIM_INLINE void count(const Message& message, bool late = false) { ++starts_[key_of(message, late) + 1]; }

  void end_counting() {
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    ordered_.resize(std::max(ordered_.size(), starts_.back() + kLookAhead));
    std::fill_n(ordered_.begin() + starts_.back(), kLookAhead, &kNothing);
  }

  CDNASIM_INLINE void place(Message& message, bool late = false) {
    ordered_[starts_[key_of(message, late)]++] = &message;
  }

  std::span<Message* const> ordered() const { return {ordered_.data(), starts_.back()}; }

 private:
  static inline Message kNothing{};

  std::size_t key_of(const Message& message, bool late) const {
    return static_cast<std::size_t>(message.sent - begin_) / kIssueSlot * 2 + (late ? 1 : 0);
  }

  Cycle begin_ = 0;
  std::vector<std::uint32_t> starts_;
  std::vector<Message*> ordered_;
};

}  // namespace cdnasim
