// Schedules as their authors write them: in Python, which is read here and never run.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sim/tools/schedule/generate/schedule.h"

namespace cdnasim {

/// `text` is a few assignments, a branch of a schedule function, a whole function or a file of them.
/// `file` names it in messages. Throws InputError.
Schedule parse_schedule(std::string_view text, const std::string& file, const LoopRequest& request);
Schedule read_schedule(const std::filesystem::path& path, const LoopRequest& request);

/// Python to paste into a schedule function. parse_schedule reads it back with no options.
std::string print_schedule(const Schedule& schedule);

/// The same with its author's comments, each at the stream, wait or assignment where it stood.
std::string print_commented_schedule(const Schedule& schedule);

/// Whether `text` is one schedule, with no function, class or branch that printing it would leave out.
bool is_lone_schedule(std::string_view text);

}  // namespace cdnasim
