#pragma once

#include <cstdint>

#include "model/memory/footprint.h"

namespace cdnasim {

/// A line of the 512 GiB of physical memory that the caches see. Its 32 bits let a set's tags share a host cache line.
enum class PhysicalLine : std::uint32_t {};

inline constexpr std::uint32_t kPageLines = (2 << 20) / kLineBytes;

/// Sources keep their buffers at least 512 GiB apart. Each such region gets its own base, far from the others'.
constexpr PhysicalLine physical(Line line) {
  constexpr std::uint32_t kGoldenRatio = 0x9E3779B9;
  constexpr std::uint32_t kAlignment = 1 << 17;
  const auto number = static_cast<std::uint64_t>(line);
  const auto region = static_cast<std::uint32_t>(number >> 32);
  const auto moved = static_cast<std::uint32_t>(number) + (region + 1) * kGoldenRatio / kAlignment * kAlignment;
  // Line 0 marks an empty way.
  return PhysicalLine{moved != 0 ? moved : 1U << 31};
}

/// Division by a number that is nearly always a power of two.
class Modulus {
 public:
  explicit Modulus(std::uint32_t divisor) : divisor_(divisor) {}

  std::uint32_t of(std::uint32_t value) const {
    return (divisor_ & (divisor_ - 1)) == 0 ? value & (divisor_ - 1) : value % divisor_;
  }

 private:
  std::uint32_t divisor_;
};

}  // namespace cdnasim
