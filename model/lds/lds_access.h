// What one LDS instruction asks of the banks.
#pragma once

#include <array>
#include <cstdint>

#include "model/machine/basics.h"
#include "model/machine/core_values.h"

namespace cdnasim {

struct LdsOpcode {
  LdsClass kind = LdsClass::ReadB32;
  std::uint8_t bytes = 4;            ///< For each lane and address.
  std::uint8_t addresses = 1;        ///< 2 for read2 and write2; 0 where the banks are not used, as in ds_swizzle.
  std::uint8_t dwords_sent = 0;      ///< Data that each lane sends with the address.
  std::uint8_t dwords_returned = 0;  ///< Data that each lane gets back.
  bool atomic = false;               ///< Lanes with one address take turns.
};

struct LdsAccess {
  /// Byte addresses within the workgroup's allocation, offsets included. The second is for read2 and write2.
  std::array<Lanes, 2> addresses;
  LaneMask active = 0;
  std::uint32_t limit = ~0U;  ///< Lanes at or past this byte are out of range and touch no bank.
};

}  // namespace cdnasim
