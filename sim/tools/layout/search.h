// The search for one array's layout.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/tools/layout/address_map.h"
#include "sim/tools/layout/lds_use.h"

namespace cdnasim {

struct Machine;

struct ArrayProblem {
  std::span<const Machine> machines;
  std::vector<LdsUse> uses;  ///< With addresses from the array's start.
  std::uint32_t size = 0;
  std::uint32_t room = 0;  ///< The most that the array may grow to.
};

/// What the accesses lose to the banks.
struct LostCycles {
  double conflicts = 0;
  double unaligned = 0;

  double total() const { return conflicts + unaligned; }
};

/// Nothing if `map` would split a lane's access or a slab, or misalign an access that was aligned.
std::optional<LostCycles> lost_cycles(const Machine& machine, const LdsUse& use, const AddressMap& map);

/// The best map of each family that improves on the present layout, best first: by lost cycles, then size, then
/// simplicity. The identity alone if none does.
std::vector<AddressMap> search_layouts(const ArrayProblem& problem);

/// The distances between neighbouring rows that the lanes suggest, commonest first.
std::vector<std::uint32_t> likely_pitches(const std::vector<LdsUse>& uses);

}  // namespace cdnasim
