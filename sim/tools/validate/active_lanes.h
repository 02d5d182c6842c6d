#pragma once

#include "sim/run/run.h"

namespace cdnasim::validation {

/// Of the lanes of all vector instructions, each weighed by its issue slots, the share that EXEC has on. A timed run
/// passes over most of those instructions, so this executes the launch once more.
double active_lane_share(const Job& job, const RunOptions& options);

}  // namespace cdnasim::validation
