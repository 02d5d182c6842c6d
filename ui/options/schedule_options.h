#pragma once

#include "sim/tools/schedule/schedule_report.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {

/// --tile, --layout, --dtype, --buffers, --wave-group, --vector-widths, --gemm, --whole-launch and --latency.
void add_schedule_options(Command& command, LoopRequest& request, ScheduleOptions& options);

/// `options` with what --gpu, --set and --threads gave.
ScheduleOptions with_common_options(ScheduleOptions options, const CommonOptions& common);

}  // namespace cdnasim::ui
