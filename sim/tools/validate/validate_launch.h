#pragma once

#include "sim/tools/validate/validation.h"

namespace cdnasim::validation {

/// One launch against one measurement of any kind.
Validation validate_launch(const Request& request, const ValidationOptions& options);

}  // namespace cdnasim::validation
