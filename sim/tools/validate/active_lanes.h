#pragma once

#include "sim/run/run.h"

namespace cdnasim::validation {

/// Of the lanes of all vector instructions, each weighed by its issue slots, the share that EXEC has on. A run
/// without values computes only the masks that matter to timing, so this executes the launch once more.
double active_lane_share(const Job& job, const RunOptions& options);

}  // namespace cdnasim::validation
