// A stretch of straight-line code whose MFMAs may change places.
#pragma once

#include <span>
#include <vector>

#include "sim/analysis/hazards/instruction_facts.h"

namespace cdnasim::chains {

using Region = std::span<const check::InstructionFacts>;
using Order = std::vector<int>;  ///< Positions in a region.

struct Reordering {
  Order order;  ///< Of all but the waits.
  int chains = 0;
  bool moved = false;  ///< Some MFMAs have changed places.

  /// If the chains still overlap: two instructions, at these positions, whose `registers` are the reason.
  int blocker = -1, blocked = -1;
  RegisterSet registers;
};

/// Puts the MFMAs chain after chain where dependences allow. All other instructions keep their order.
Reordering serial_order(Region region);

/// What loads anywhere in the program write, and so what may still be in flight where a region begins.
struct LoadTargets {
  RegisterSet lds, vector_memory, scalar_memory;
};

/// The instructions in `order`, with the loosest waits that give each what the region's own waits gave it.
/// The region must hold no scalar or flat memory instruction, since those finish out of order.
std::vector<Instruction> with_waits(Region region, const Order& order, const LoadTargets& targets);

}  // namespace cdnasim::chains
