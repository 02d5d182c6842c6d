// The rules of schedules. Their findings speak of streams, indices and MFMAs.
#pragma once

#include <string>
#include <vector>

#include "sim/tools/schedule/schedule_report.h"

namespace cdnasim::schedule {

/// What follows from the order within one iteration: SCC, m0, buffer rotation and registers.
std::vector<ScheduleFinding> check_order(const Schedule& schedule);

/// What needs waits and barriers: operands, and the LDS buffers that waves share.
std::vector<ScheduleFinding> check_waits(const Schedule& schedule);

/// The waits and barriers of a clean schedule that could be loosened or dropped, all together.
std::vector<ScheduleFinding> advise_on_sync(const Schedule& schedule, const ScheduleTiming& timing);

/// "GRA at 10, 12 and 14", "MFMAs 24-26", "LRB0 at 9 on path 0, and at 10 on path 1". All are of one stream.
std::string list_positions(const Schedule& schedule, const std::vector<SchedulePosition>& positions);

/// Adds a position unless it is there.
void add_position(std::vector<SchedulePosition>& positions, SchedulePosition position);

/// Sets `lines` from the finding's positions.
ScheduleFinding with_lines(const Schedule& schedule, ScheduleFinding finding);

}  // namespace cdnasim::schedule
