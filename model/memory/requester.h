// Whose a request is, so that each level can count by instruction and by buffer.
#pragma once

#include <cstdint>
#include <vector>

namespace cdnasim {

/// Numbered by the XCD that sends the request. Code and write-backs have none.
enum class Requester : std::uint16_t { None };

template <class Counts>
class ByRequester {
 public:
  Counts& operator[](Requester requester) {
    const auto number = static_cast<std::size_t>(requester);
    if (number >= size_) [[unlikely]]
      grow(number + 1);
    return counts_[number];
  }

  Counts of(Requester requester) const {
    const auto number = static_cast<std::size_t>(requester);
    return number < size_ ? counts_[number] : Counts{};
  }

 private:
  [[gnu::noinline]] void grow(std::size_t size) { counts_.resize(size_ = size); }

  std::vector<Counts> counts_;
  std::size_t size_ = 0;  ///< The vector's own takes a division.
};

}  // namespace cdnasim
