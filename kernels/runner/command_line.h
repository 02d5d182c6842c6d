#pragma once

namespace cdnasim::runner {

/// All of cdnasim-measure. Returns the exit status.
int run_command_line(int argc, char** argv);

}  // namespace cdnasim::runner
