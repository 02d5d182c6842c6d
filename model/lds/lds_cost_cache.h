#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "model/lds/lds_banks.h"
#include "model/lds/shifted_lds_access.h"
#include "sim/support/hash.h"

namespace cdnasim {

/// Remembers lds_cost by the addresses' distances from lane 0. Moving every lane by the same multiple of 16 bytes
/// only rotates the banks, so a kernel's many accesses come down to a few patterns.
class LdsCostCache {
 public:
  explicit LdsCostCache(const Machine& machine, bool remembers = true) : machine_(&machine), remembers_(remembers) {}

  LdsCost cost(const LdsOpcode& opcode, const LdsAccess& access);

  const LdsCost& cost(const LdsOpcode& opcode, const ShiftedLdsAccess& access) {
    const std::uint32_t origin = access.shifts[0] & ~15U;
    const std::uint64_t second = opcode.addresses == 2 ? access.shifts[1] - origin : 0;
    const ShiftedKey key{access.pattern, bits_of(opcode), second << 4 | (access.shifts[0] - origin)};
    const std::uint64_t hash = reinterpret_cast<std::uintptr_t>(key.pattern) + key.opcode * 127 + key.shifts;
    auto& [known, cost] = shifted_[hash_bits(hash, kEntryBits)];
    if (known != key) [[unlikely]] {
      known = key;
      cost = cost_of_lanes(opcode, access);
    }
    return cost;
  }

 private:
  static constexpr int kEntryBits = 9;

  struct ShiftedKey {
    const Lanes* pattern = nullptr;
    std::uint64_t opcode = 0, shifts = 0;

    friend bool operator==(const ShiftedKey&, const ShiftedKey&) = default;
  };

  struct ShiftedEntry {
    ShiftedKey key;
    LdsCost cost;
  };

  struct Entry {
    std::array<Lanes, 2> distances;
    LaneMask active = 0;
    std::uint64_t opcode = 0;
    LdsCost cost;
  };

  static std::uint64_t bits_of(const LdsOpcode& opcode) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &opcode, sizeof opcode);
    return bits;
  }

  [[gnu::noinline]] LdsCost cost_of_lanes(const LdsOpcode& opcode, const ShiftedLdsAccess& shifted);

  const Machine* machine_;
  bool remembers_;
  std::vector<Entry> entries_;
  std::array<ShiftedEntry, 1 << kEntryBits> shifted_{};
};

}  // namespace cdnasim
