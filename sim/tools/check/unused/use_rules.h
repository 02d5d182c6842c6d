// What each instruction needs of its sources. Where in doubt it needs them, since a race is excused if nothing does.
#pragma once

#include <vector>

#include "sim/analysis/hazards/instruction_facts.h"

namespace cdnasim::check {

struct UseRule {
  /// It needs its sources even if nothing needs its results: it reaches memory, branches, or changes how later
  /// instructions run.
  bool acts = false;

  /// Each lane of a result needs only that lane of the sources. Scalar results are then lane masks.
  bool by_lane = false;

  RegisterSet lane_masks;      ///< The scalar sources with a bit for each lane.
  bool drops_strays = false;   ///< It sends no data in the lanes that are out of its buffer's range.
  bool whole_results = false;  ///< A load whose registers are not the dwords of a lane's own address, in order.
};

/// A snippet is cut out of the code that uses its results, so all its instructions act.
std::vector<UseRule> use_rules(const std::vector<InstructionFacts>& facts, bool snippet);

}  // namespace cdnasim::check
