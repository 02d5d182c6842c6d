#pragma once

#include <cstdint>
#include <vector>

#include "model/lds_banks.h"

namespace cdnasim {

/// Remembers lds_cost by the addresses' distances from lane 0. Moving every lane by the same multiple of 16 bytes
/// only rotates the banks, so a kernel's many accesses come down to a few patterns.
class LdsCostCache {
 public:
  explicit LdsCostCache(const Machine& machine) : machine_(&machine) {}

  LdsCost cost(const LdsOpcode& opcode, const LdsAccess& access);

 private:
  struct Entry {
    std::array<Lanes, 2> distances;
    LaneMask active = 0;
    std::uint64_t opcode = 0;
    LdsCost cost;
  };

  const Machine* machine_;
  std::vector<Entry> entries_;
};

}  // namespace cdnasim
