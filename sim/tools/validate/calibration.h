// From the readings of many probes to the machine that explains them all.
#pragma once

#include <vector>

#include "sim/tools/validate/probes.h"
#include "sim/tools/validate/validation.h"

namespace cdnasim::validation {

/// The values of each probe, in the same order; none for a probe without readings. Throws InputError.
std::vector<std::vector<ProbedValue>> find_machine_values(const std::vector<MeasuredProbe>& probes,
                                                          const ValidationOptions& options);

}  // namespace cdnasim::validation
