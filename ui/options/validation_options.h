#pragma once

#include "sim/tools/validate/validation.h"
#include "ui/options/command.h"

namespace cdnasim::ui {

/// --against, --dispatch, --tolerance and --ignore.
void add_validation_options(Command& command, ValidationOptions& options);

}  // namespace cdnasim::ui
