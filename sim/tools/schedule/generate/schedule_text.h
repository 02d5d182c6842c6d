// Schedules as their authors write them: in Python, which is read here and never run.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/tools/schedule/generate/schedule.h"

namespace cdnasim {

/// `text` is a few assignments, a branch of a schedule function, a whole function or a file of them.
/// `file` names it in messages. Throws InputError.
Schedule parse_schedule(std::string_view text, const std::string& file, const LoopRequest& request);
Schedule read_schedule(const std::filesystem::path& path, const LoopRequest& request);

/// One branch of a schedule function, or the reason why it cannot be read.
struct ScheduleBranch {
  std::string file;
  std::string kernel;  ///< "256x96x64 NT", as far as known.
  std::optional<Schedule> schedule;
  std::string error;
};

/// Every branch of a file, or of the .py files under a folder, that is for the request's tile, layout and type.
/// Throws InputError if there is none.
std::vector<ScheduleBranch> read_branches(const std::filesystem::path& path, const LoopRequest& request);

/// Python to paste into a schedule function. parse_schedule reads it back with no options.
std::string print_schedule(const Schedule& schedule);

/// The same with its author's comments, each at the stream, wait or assignment where it stood.
std::string print_commented_schedule(const Schedule& schedule);

/// Whether `text` is one schedule, with no function, class or branch that printing it would leave out.
bool is_lone_schedule(std::string_view text);

}  // namespace cdnasim
