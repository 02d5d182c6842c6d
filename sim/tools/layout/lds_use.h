#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "model/lds/lds_access.h"

namespace cdnasim {

inline constexpr std::uint32_t kArrayAlignment = 16;

/// Bytes of LDS from `begin` up to `end`.
struct ByteRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::uint32_t size() const { return end - begin; }
  bool holds(std::uint32_t address) const { return address >= begin && address < end; }
  friend auto operator<=>(ByteRange, ByteRange) = default;
};

/// False for the instructions that only borrow the LDS to move data between lanes.
constexpr bool addresses_memory(std::string_view mnemonic, const LdsOpcode& opcode) {
  return opcode.addresses > 0 && !mnemonic.ends_with("permute_b32");
}

/// One set of addresses that an instruction uses, and how often.
struct LdsUse {
  LdsOpcode opcode;
  LdsAccess access;  ///< Lanes that are out of range are not active.
  double count = 1;
  int site = 0;  ///< The same for all uses by one instruction.
  int gpu = 0;   ///< Which of the machines runs it.

  /// Written by a load into LDS, whose lanes cannot choose their addresses: all of it must move as one.
  bool slab = false;

  /// Calls `visit` with each address of each active lane.
  template <class Visit>
  void for_each_address(const Visit& visit) const {
    for (int which = 0; which < opcode.addresses; ++which) {
      for (int lane = 0; lane < kLanes; ++lane) {
        if ((access.active >> lane & 1) != 0) visit(access.addresses[which][lane]);
      }
    }
  }

  /// From the lowest byte that it touches to the highest.
  ByteRange span() const {
    ByteRange range{~0U, 0};
    for_each_address([&](std::uint32_t address) {
      range = {std::min(range.begin, address), std::max(range.end, address + opcode.bytes)};
    });
    return range;
  }
};

}  // namespace cdnasim
