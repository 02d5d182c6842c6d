// The options that several commands, and the GUI, share.
#pragma once

#include "sim/report/report.h"
#include "ui/options/command.h"

namespace cdnasim::ui {

struct CommonOptions {
  Request request;
  RunOptions run;
  ReportOptions report;
  std::vector<std::string> gpus;  ///< With GpuCount::Several, in place of `request.gpu`.
};

enum class GpuCount : std::uint8_t { One, Several };

/// For commands that have no code to choose a GPU by: --gpu, or else the default.
std::string chosen_gpu(const CommonOptions& options);
Machine chosen_machine(const CommonOptions& options);

/// --gpu, --set, --json and --threads.
void add_common_options(Command& command, CommonOptions& options, GpuCount gpus = GpuCount::One);

/// --kernel, --grid, --block, --lds, --arg, -D and a snippet's --waves, --trips and --register.
void add_launch_options(Command& command, CommonOptions& options);

/// --values, --full, --what-if and --max-instructions.
void add_run_options(Command& command, CommonOptions& options);

}  // namespace cdnasim::ui
