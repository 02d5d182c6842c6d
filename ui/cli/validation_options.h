#pragma once

#include "sim/analysis/validation/validation.h"
#include "ui/cli/command.h"

namespace cdnasim::cli {

/// --against, --dispatch, --tolerance and --ignore. It is defined beside `validate`.
void add_validation_options(Command& command, ValidationOptions& options);

}  // namespace cdnasim::cli
