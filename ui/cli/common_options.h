// The options that several commands, and the GUI, share.
#pragma once

#include "sim/analysis/cdnasim.h"
#include "ui/cli/command.h"

namespace cdnasim::cli {

struct CommonOptions {
  Request request;
  RunOptions run;
  bool json = false;
};

/// --gpu, --set and --json.
void add_machine_options(Command& command, CommonOptions& options);

/// Those, and --threads.
void add_common_options(Command& command, CommonOptions& options);

/// --kernel, --grid, --block, --lds, --arg, -D and a snippet's --waves, --trips and --register.
void add_launch_options(Command& command, CommonOptions& options);

/// --values, --full, --what-if and --max-instructions.
void add_run_options(Command& command, CommonOptions& options);

}  // namespace cdnasim::cli
