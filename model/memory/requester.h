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
    if (number >= counts_.size()) [[unlikely]]
      counts_.resize(number + 1);
    return counts_[number];
  }

  Counts of(Requester requester) const {
    const auto number = static_cast<std::size_t>(requester);
    return number < counts_.size() ? counts_[number] : Counts{};
  }

 private:
  std::vector<Counts> counts_;
};

}  // namespace cdnasim
