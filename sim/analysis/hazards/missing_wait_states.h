#pragma once

#include <vector>

#include "sim/analysis/hazards/instruction_facts.h"
#include "sim/result/finding.h"

namespace cdnasim::check {

/// How the waves that were run left one instruction. Both are false if none reached it.
struct Exits {
  bool fell_through = false;
  bool jumped = false;
};

/// Follows every path through the code, run or not. A hazard across a branch that no wave went through is a warning,
/// since that path may be impossible.
std::vector<Finding> find_missing_wait_states(const Program& program, const std::vector<InstructionFacts>& facts,
                                              const std::vector<Exits>& exits);

}  // namespace cdnasim::check
