// What the user opened and has changed since, and how that becomes a Run.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "sim/tools/layout/remap.h"
#include "sim/tools/replay/replay.h"
#include "sim/tools/schedule/schedule_report.h"
#include "ui/gui/logic/listing.h"
#include "ui/gui/state/run.h"
#include "ui/gui/state/worker.h"

namespace cdnasim::gui {

struct ProfiledProgram;

/// All that reading and compiling depend on.
struct Source {
  Request request;
  std::optional<MemoryTiming> memory;  ///< For a trace; see ReplayRequest.
  std::filesystem::path launch;        ///< For a trace: supplies its addresses.
  LoopRequest loop;                    ///< For a schedule.
  ScheduleOptions schedule;            ///< Likewise; the request has the machine.

  // In place of what the command line says.
  std::optional<bool> samples, values;
  std::optional<std::int64_t> check_budget;  ///< In wave instructions.

  bool is_default = false;  ///< It is open only because the user named no input.

  /// For a launch of a program. This keeps a temporary folder for as long as undo can reach the launch.
  std::shared_ptr<const ProfiledProgram> program;
  std::size_t timed_launch = 0;
};

struct Variant {
  std::shared_ptr<const Source> source;
  std::vector<std::string> settings;         ///< KEY=VALUE, after those of the request.
  std::shared_ptr<const Listing> listing;    ///< Set once the assembly is edited.
  std::shared_ptr<const Schedule> schedule;  ///< Set once a schedule is edited.
  std::shared_ptr<const LdsRemap> remap;     ///< Set while a layout is tried.
  std::uint32_t remapped_code = 0;           ///< The checksum of the code that it was found for, or 0.
  bool frozen = false;       ///< `listing` or `schedule` is no edit, but the code as it once was on disk.
  std::string changed_file;  ///< One that has changed on disk since it was read.
  CuId cu;                   ///< The one to record.
  std::string description;   ///< Of the change that made it.
  int focus_line = 0;        ///< The line of the listing that the change was about.
  std::uint64_t id = 0;      ///< Its copies share it, whichever CU they record.
};

std::uint64_t new_variant_id();

/// `options` as the source amends them.
RunOptions options_for(const Source& source, RunOptions options);

/// Adds NAME=VALUE, in place of any earlier value of that name.
void assign(std::vector<std::string>& assignments, const std::string& assignment);

/// Those of the request, of its what-ifs that change the machine, and then `more`.
std::vector<std::string> settings_of(const Request& request, const std::vector<std::string>& more);

enum class InputKind : std::uint8_t { Kernel, SavedTrace, ThreadTrace, Schedule };

InputKind kind_of(const std::filesystem::path& input);

/// Whether it is code with no launch file, for which the user may have to say more.
bool is_bare_code(const std::filesystem::path& input);

/// The last part of a path, also of a folder's that ends in a slash.
std::string title_of(const std::filesystem::path& input);

struct RunOrder {
  Variant variant;
  RunOptions options;
  std::optional<Job> prepared;  ///< Of the same source, if there is one already.
  std::optional<Job> before;    ///< That it will be compared with.
  bool preview = false;         ///< Deliver the first workgroup before the whole launch.
};

/// Calls `deliver` with the preview, if any, and returns the whole run after delivering that too.
std::shared_ptr<Run> run_variant(const RunOrder& order, const Worker::Context& context,
                                 const std::function<void(std::shared_ptr<Run>)>& deliver);

/// The prediction, with Run::measured if the trace is the hardware's.
std::shared_ptr<Run> run_replay(const ReplayRequest& request, EngineOptions options, const Worker::Context& context);

}  // namespace cdnasim::gui
