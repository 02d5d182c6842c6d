#pragma once

#include "sim/run/run.h"

namespace cdnasim {

/// Runs `job` again for each what-if that the findings of `result` name, sets their costs and sorts them: errors
/// first, then the dearest in time, then those with no price. A gain within the noise is none. Findings that share a
/// what-if share its gain by the LDS cycles that each loses. `options` are those of the first run. Throws Cancelled if
/// their progress callback says so.
void price_findings(const Job& job, Result& result, const RunOptions& options = {});

}  // namespace cdnasim
