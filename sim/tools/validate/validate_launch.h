#pragma once

#include <optional>

#include "sim/tools/validate/probes.h"
#include "sim/tools/validate/validation.h"

namespace cdnasim::validation {

/// One launch against one measurement of any kind. A probe's readings go to `probe`, to be judged with the others'.
Validation validate_launch(const Request& request, const ValidationOptions& options,
                           std::optional<MeasuredProbe>& probe);

}  // namespace cdnasim::validation
