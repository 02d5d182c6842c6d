// The options of replay, validate and schedule, which the visualizer takes too.
#pragma once

#include "ui/options/common_options.h"

namespace cdnasim::ui {

/// --memory
void add_memory_option(Command& command, std::optional<MemoryTiming>& memory, const std::string& help);

/// --against, --dispatch, --tolerance and --ignore.
void add_validation_options(Command& command, ValidationOptions& options);

/// --tile, --layout, --dtype, --buffers, --wave-group, --vector-widths, --gemm, --whole-launch and --latency.
void add_schedule_options(Command& command, LoopRequest& request, ScheduleOptions& options);

/// `options` with the GPU, settings, threads and progress callback of `common`.
ScheduleOptions with_common_options(ScheduleOptions options, const CommonOptions& common);

}  // namespace cdnasim::ui
