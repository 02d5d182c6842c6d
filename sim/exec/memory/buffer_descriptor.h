#pragma once

#include <cstdint>

#include "sim/exec/registers/wave_state.h"

namespace cdnasim {

/// The four SGPRs that describe a buffer (CDNA4 ISA guide, 9.1.8).
class BufferDescriptor {
 public:
  BufferDescriptor(const WaveState& state, int first_register)
      : low_(state.scalar_pair(first_register)),
        records_(state.scalars[first_register + 2]),
        format_(state.scalars[first_register + 3]) {}

  std::uint64_t base() const { return low_ & 0xFFFF'FFFF'FFFF; }
  std::uint32_t records() const { return records_; }
  std::uint32_t format() const { return format_; }
  bool swizzles() const { return low_ >> 63 != 0; }
  bool adds_lane() const { return (format_ >> 23 & 1) != 0; }
  std::uint32_t index_stride() const { return 8U << (format_ >> 21 & 3); }

  /// Where lanes are added and no format is needed, the data format's field holds the stride's upper bits.
  std::uint32_t stride(bool needs_format = true) const {
    return (low_ >> 48 & 0x3FFF) | (adds_lane() && !needs_format ? (format_ >> 15 & 15) << 14 : 0);
  }

 private:
  std::uint64_t low_;
  std::uint32_t records_;
  std::uint32_t format_;
};

}  // namespace cdnasim
