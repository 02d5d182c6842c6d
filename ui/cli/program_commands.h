#pragma once

#include "ui/cli/terminal.h"

namespace cdnasim::ui {

/// Runs a program under the options that the commands share, and prints its report.
ExitStatus run_program(ProfileRequest request, const CommonOptions& options, Terminal& terminal,
                       const std::string& page = "");

/// Throws InputError unless `page` is empty or names an HTML file, so that a slip cannot overwrite an input.
void check_page_name(const std::string& page);

}  // namespace cdnasim::ui
