// Puts races into words.
#pragma once

#include <vector>

#include "sim/result/finding.h"
#include "sim/tools/check/race_log.h"

namespace cdnasim::check {

/// Races that one change mends make one finding. `polls` marks the instructions with which a wave waits for a flag.
std::vector<Finding> race_findings(const std::vector<Race>& races, const Program& program,
                                   const std::vector<InstructionFacts>& facts, const std::vector<bool>& polls);

}  // namespace cdnasim::check
