#pragma once

#include "sim/run/run.h"

namespace cdnasim {

/// Runs `job` again for each what-if that the findings of `result` name, sets their costs and ranks them again. A gain
/// within the noise is none, and advice that gains none is dropped. Findings that share a what-if share its gain, and
/// those that have none cost their estimate. `options` are those of the first run. Throws Cancelled if their progress
/// callback says so.
void price_findings(const Job& job, Result& result, const RunOptions& options = {});

}  // namespace cdnasim
