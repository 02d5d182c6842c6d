// The comments of the text that a schedule was read from, each with the part of the schedule that it is about.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/tools/schedule/generate/schedule.h"

namespace cdnasim {

/// Starts the comment that holds a file's options.
inline constexpr std::string_view kOptionsComment = "# cdnasim schedule ";

struct Remarks {
  std::vector<std::string> above, beside;
};

struct ScheduleComments {
  std::vector<std::string> opening;           ///< And those about lines that are not printed.
  std::map<int, Remarks> entries;             ///< By the `line` of a stream, wait or barrier.
  std::map<std::string, Remarks> statements;  ///< By the name assigned to; syncTable counts as syncCode.
};

/// Those that open Schedule::text, and those of the function or branch that defines the schedule.
ScheduleComments comments_of(const Schedule& schedule);

}  // namespace cdnasim
