#pragma once

#include "sim/tools/schedule/generate/schedule.h"

namespace cdnasim {

/// The loop as TensileLite places it without a custom schedule (ScheduleIterAlg 3), for a kernel of this shape.
/// Throws InputError.
Schedule default_schedule(const LoopShape& shape);

}  // namespace cdnasim
