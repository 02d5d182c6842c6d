#include "model/lds/lds_cost_cache.h"

#include <algorithm>

#include "sim/support/vectorized.h"

namespace cdnasim {
namespace {

/// Whether every address is below `limit` and lies at `distances` from `origin`.
CDNASIM_VECTORIZED bool matches(const Lanes& addresses, std::uint32_t origin, std::uint32_t limit,
                                const Lanes& distances) {
  std::uint32_t difference = 0;
  std::uint32_t highest = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    difference |= (addresses[lane] - origin) ^ distances[lane];
    highest = std::max(highest, addresses[lane]);
  }
  return difference == 0 && highest < limit;
}

}  // namespace

LdsCost LdsCostCache::cost(const LdsOpcode& opcode, const LdsAccess& access) {
  if (!remembers_) return lds_cost(*machine_, opcode, access);
  if (entries_.empty()) entries_.resize(1 << kEntryBits);
  const std::uint64_t opcode_bits = bits_of(opcode);
  const std::uint32_t origin = access.addresses[0][0] & ~15U;
  std::uint64_t hash = layout_hash(access.addresses[0], origin) + opcode_bits * 127 + access.active;
  if (opcode.addresses == 2) hash += std::uint64_t{access.addresses[1][0] - origin} << 20;
  Entry& entry = entries_[hash_bits(hash, kEntryBits)];

  bool known = entry.opcode == opcode_bits && entry.active == access.active;
  for (int which = 0; which < opcode.addresses; ++which) {
    known = known && matches(access.addresses[which], origin, access.limit, entry.distances[which]);
  }
  if (known) return entry.cost;

  const LdsCost cost = lds_cost(*machine_, opcode, access);
  entry.opcode = opcode_bits;
  entry.active = access.active;
  entry.cost = cost;
  for (int which = 0; which < opcode.addresses; ++which) {
    for (int lane = 0; lane < kLanes; ++lane) entry.distances[which][lane] = access.addresses[which][lane] - origin;
    // Lanes out of range make the cost depend on where the pattern lies.
    if (std::ranges::max(access.addresses[which]) >= access.limit) entry.opcode = 0;
  }
  return cost;
}

LdsCost LdsCostCache::cost_of_lanes(const LdsOpcode& opcode, const ShiftedLdsAccess& shifted) {
  LdsAccess access;
  shifted.expand(opcode.addresses, access);
  return cost(opcode, access);
}

}  // namespace cdnasim
