// When two accesses to the same global memory are safe, by "Memory Model GFX942" in LLVM's AMDGPU user guide.
//
// The waves of a workgroup share an L1, so a barrier or a flag is all that they need. Between workgroups, an access
// must be complete before the flag is set, a store must have left its XCD's L2, and a load must miss its CU's L1.
#pragma once

#include <set>

#include "sim/tools/check/order/ordering.h"
#include "sim/tools/check/race_log.h"

namespace cdnasim::check {

/// An atomic, or an access with sc1, which is called glc in a scalar instruction.
bool is_coherent(const InstructionFacts& facts);

struct GlobalVerdict {
  Gap gap = Gap::None;
  Race::Excuse excuse = Race::Excuse::None;
};

struct GlobalRules {
  const std::vector<InstructionFacts>& facts;
  const std::vector<bool>& steers;
  const std::set<InstructionIndex>& tests_before_store;  ///< See Subject.
  const Ordering& ordering;                              ///< Of the later access's workgroup.
  std::uint32_t xcds;

  /// At least one of the two writes. `later` has just been issued.
  GlobalVerdict judge(const Accessor& earlier, const Accessor& later) const;

 private:
  Gap release_gap(const Stamp& known, const Accessor& earlier, const Accessor& later) const;
  GlobalVerdict missing_between(const Accessor& earlier, const Accessor& later) const;
  bool misses_l1(const Accessor& access) const;
};

}  // namespace cdnasim::check
