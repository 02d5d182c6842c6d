// What one LDS instruction asks of the banks.
#pragma once

#include <array>
#include <cstdint>

#include "model/basics.h"

namespace cdnasim {

/// Opcodes that share lane groups and a bank count. Each is a section of the machine file.
enum class LdsClass : std::uint8_t {
  ReadB32,  ///< Also narrower reads and each half of read2_b32.
  ReadB64,
  ReadB96,
  ReadB128,
  Read2B64,
  ReadTransposedB64,
  WriteB32,  ///< Also narrower writes, 32-bit atomics, permutes and each half of write2_b32.
  WriteB64,  ///< Also 64-bit atomics and each half of write2_b64.
  WriteB96,
  WriteB128,
};
inline constexpr int kLdsClasses = 10;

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
