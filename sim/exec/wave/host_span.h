#pragma once

#include <cstddef>
#include <cstdint>

namespace cdnasim {

/// Simulated memory from address `first` on that lies in one piece in the host's memory. It may be empty.
struct HostSpan {
  std::uint64_t first = 0, size = 0;
  std::byte* data = nullptr;

  bool holds(std::uint64_t address, std::uint64_t bytes) const {
    return address - first < size && address - first + bytes <= size;
  }
  std::byte* at(std::uint64_t address) const { return data + (address - first); }
};

}  // namespace cdnasim
