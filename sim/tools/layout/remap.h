// A layout that is tried on a kernel by moving its LDS addresses, with no change to its code.
#pragma once

#include <vector>

#include "sim/tools/layout/advice.h"

namespace cdnasim {

/// Of each proposal, only the range, the new beginning and the map count.
struct LdsRemap {
  std::vector<LayoutProposal> moves;  ///< Their ranges do not overlap.
  int extra_bytes = 0;                ///< That each workgroup takes.
};

/// `proposals` of `advice` together, with each array moved up by as much as those before it have grown.
LdsRemap remap_of(const LayoutAdvice& advice, std::vector<LayoutProposal> proposals);

/// The job as it is timed with its addresses moved. What it computes stays the same.
Job with_layout(Job job, const LdsRemap& remap);

}  // namespace cdnasim
