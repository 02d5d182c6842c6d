#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/machine/basics.h"
#include "sim/support/prefetch.h"

namespace cdnasim {

/// When each of the last `capacity` users of a queue leaves it. The next may enter once the oldest has left.
class History {
 public:
  explicit History(int capacity) : leaves_(capacity), capacity_(capacity) {}

  Cycle next_vacancy() const { return leaves_[next_]; }

  /// When there is room for one more, once `users` others have entered.
  Cycle vacancy_after(std::size_t users) const {
    const std::size_t index = next_ + std::min<std::size_t>(users, capacity_ - 1);
    return leaves_[index < capacity_ ? index : index - capacity_];
  }

  /// Returns the new user's entry, which stays valid until it is the oldest.
  Cycle& add(Cycle leaves) {
    Cycle& entry = leaves_[next_] = leaves;
    next_ = (next_ + 1) * std::uint32_t{next_ + 1 != capacity_};
    return entry;
  }

  /// The last `users`, and the slots of as many more.
  void prefetch(std::size_t users) const {
    const std::size_t first = next_ - std::min<std::size_t>(next_, users);
    prefetch_range(&leaves_[first], sizeof(Cycle) * std::min(2 * users, leaves_.size() - first));
  }

 private:
  std::vector<Cycle> leaves_;
  std::uint32_t capacity_;
  std::uint32_t next_ = 0;
};

}  // namespace cdnasim
