// The K loop as a whole: the loop proper, and the two straight copies that finish it.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/tools/schedule/generate/schedule.h"

namespace cdnasim {

/// NoGlobalLoad (NGL) multiplies the last tile but one, and NoLoad (NLL) the last.
enum class Phase : std::uint8_t { Prologue, Loop, NoGlobalLoad, NoLoad };

/// What `phase` runs on the SIMDs of `path`. The last two run path 0 everywhere.
std::vector<Step> steps_in(const Schedule& schedule, Phase phase, int path);

/// An entry of syncCode as `phase` runs it: shifted, and within what the counters hold.
struct WaitCounts {
  int dscnt = kNoCondition;
  int vlcnt = kNoCondition;
};
WaitCounts counts_in(const Schedule& schedule, Phase phase, int entry);

constexpr bool is_read(Step step) {
  return family_of(step.stream) == Stream::LrA0 || family_of(step.stream) == Stream::LrA1;
}

/// The number of an LDS read, or of a pack, among those of its K tile.
int number_in_tile(const LoopShape& shape, Step step);

}  // namespace cdnasim
