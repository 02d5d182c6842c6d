#pragma once

#include <vector>

#include "sim/tools/check/check.h"

namespace cdnasim::check {

/// Times one workgroup with and without each wait that is stricter than needed, and names those that cost more
/// time than the noise.
std::vector<Finding> advise_on_waits(const Job& job, DeviceMemory& memory, const std::vector<WaitUse>& waits,
                                     const CheckOptions& options);

}  // namespace cdnasim::check
