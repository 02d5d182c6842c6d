#pragma once

#include "ui/cli/terminal.h"

namespace cdnasim::ui {

/// Runs a program under the options that the commands share, and prints its report.
ExitStatus run_program(ProfileRequest request, const CommonOptions& options, Terminal& terminal,
                       const std::string& page = "");

}  // namespace cdnasim::ui
