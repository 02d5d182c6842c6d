#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "model/memory/l2_request.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

/// Sorts a window's messages by the issue slot in which they were sent.
template <class Message>
class TimeOrder {
 public:
  /// A loop over the result may read this far beyond its end, so as to prefetch without a test.
  static constexpr std::size_t kLookAhead = 24;

  /// `for_each(add)` must call `add(message, late)` with each of `count`. Within a slot the late ones come last, and
  /// all otherwise keep their order.
  template <class ForEach>
  CDNASIM_INLINE std::span<Message* const> sort(Window window, std::size_t count, const ForEach& for_each) {
    starts_.assign(2 * (window.end - window.begin) / kIssueSlot + 1, 0);
    std::uint32_t* const starts = starts_.data();
    Entry* const entries = entries_.room_for(count);
    Entry* end = entries;
    for_each([&](Message& message, bool late) __attribute__((always_inline)) {
      const auto key = static_cast<std::uint32_t>(message.sent - window.begin) / kIssueSlot * 2 + (late ? 1 : 0);
      *end++ = {&message, static_cast<std::uint32_t>(key), starts[key + 1]++};
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    Message** const ordered = ordered_.room_for(count + kLookAhead);
    for (const Entry& entry : std::span(entries, end)) ordered[starts[entry.key] + entry.rank] = entry.message;
    std::fill_n(ordered + count, kLookAhead, &nothing_);
    return {ordered, count};
  }

 private:
  struct Entry {
    Message* message;
    std::uint32_t key, rank;
  };

  Message nothing_{};
  std::vector<std::uint32_t> starts_;
  Batch<Entry> entries_;
  Batch<Message*> ordered_;
};

}  // namespace cdnasim
