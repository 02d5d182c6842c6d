// The places in a Python file that may define a schedule, and what each says about its kernel.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/support/files.h"
#include "sim/tools/schedule/generate/loop_shape.h"
#include "sim/tools/schedule/python/interpreter.h"

namespace cdnasim {

inline constexpr std::size_t kLongestScheduleText = 2 * kMiB;
inline constexpr std::string_view kTypePredicates[] = {"is16bit", "is8bit", "isTF32", "isMixed"};

/// What a schedule function tests to choose its branch, and the key of its required_flags.
struct BranchKey {
  std::string layout;
  int transposed_reads = 0;
  int transpose_lds = 0;
  friend auto operator<=>(const BranchKey&, const BranchKey&) = default;
};

/// Statements, with what their @RegisterSchedule line or their function's name says.
struct ScheduleSource {
  python::Block body;
  std::string function;
  bool registered = false;
  LoopRequest kernel;
  std::string type;  ///< One of kTypePredicates, or empty if unknown.
  std::string unsupported;
  std::map<BranchKey, std::map<std::string, int>> flags;
};

bool defines_schedule(const python::LogicalLine& line);

/// The whole text if it defines a schedule outside any function; else each function that does. Throws python::Error.
std::vector<ScheduleSource> sources_in(python::Block lines);

/// The files beside `file` that it imports with `from .name import`, and those that they import. Every token has the
/// line of the import in `file`. Throws python::Error.
std::vector<python::LogicalLine> imported_lines(python::Block lines, const std::string& file);

}  // namespace cdnasim
