// From the Python values that a schedule's text leaves behind to a Schedule.
#pragma once

#include "sim/tools/schedule/generate/schedule.h"
#include "sim/tools/schedule/python/interpreter.h"

namespace cdnasim {

/// `fields` has optSchedule, and whichever of ScheduleInfo's other arguments the text gives. Throws python::Error.
Schedule schedule_from(const python::Variables& fields, const LoopShape& shape);

}  // namespace cdnasim
