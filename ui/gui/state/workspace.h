// What all panels share: the session, the one selection and the view on show. It needs no window.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string_view>

#include "sim/tools/validate/validation.h"
#include "ui/gui/logic/selection.h"
#include "ui/gui/state/preferences.h"
#include "ui/gui/state/program_loader.h"
#include "ui/gui/state/session.h"

namespace cdnasim::gui {

enum class View : std::uint8_t { Summary, Code, Lds, Timeline, Device, Validation, Schedule, Program };
inline constexpr std::array<std::string_view, 8> kViewNames{"summary", "code",       "lds",      "timeline",
                                                            "device",  "validation", "schedule", "program"};

constexpr std::string_view name_of(View view) { return kViewNames[static_cast<int>(view)]; }

/// Throws InputError.
View view_named(std::string_view name);

/// What a file is asked for.
enum class FilePurpose : std::uint8_t { Open, Measurement, Save, Program };

class Workspace {
 public:
  explicit Workspace(RunOptions options = {});

  /// Follows the session to its present run, and carries the selection over. Between two calls the run stays the same.
  bool update();

  /// Asks first about unsaved edits. A folder of launch files has no run of its own, and is only validated.
  /// A profile is shown, and HIP source with `main` is run, unless a measurement or part of a launch is given.
  void open(Source source, ValidationOptions measurement = {});

  /// Opens another input with the machine options of the command line.
  void open(const std::filesystem::path& input);

  /// Likewise, but HIP source is only a file of kernels.
  void open_code(const std::filesystem::path& input);

  /// What runs `command` with the machine options of the command line.
  ProfileRequest program_request(std::vector<std::string> command) const;

  /// Asks first about unsaved edits, as do the next two.
  void run_program(const ProfileRequest& request);

  /// Opens a saved launch of program(). By default its caches start warm if it followed the same work there.
  void open_launch(std::size_t timed, std::optional<bool> warm = std::nullopt);

  /// Reads the files again. In the program's view, that runs or reads the program again.
  void reload();

  /// As Session::follow_files, and also for the folder of a profile.
  bool follow_files();

  /// The program whose launches are listed, or null.
  const std::shared_ptr<const ProfiledProgram>& program() const { return program_; }
  Worker::Status program_status() const { return loader_.status(); }

  /// The launch of program() that is open, or on its way.
  std::optional<std::size_t> open_timed_launch() const;

  /// Asks first about unsaved edits.
  void quit();
  bool quits() const { return quits_; }

  /// For a panel's own work. update() delivers its results.
  Worker& add_worker() { return workers_.emplace_back(); }

  /// That of the session, or else of a panel's worker that is busy.
  Worker::Status status() const;
  void cancel();

  bool has_run() const { return run_ != nullptr; }
  const Run& run() const { return *run_; }
  const std::shared_ptr<const Run>& shared_run() const { return run_; }
  const Timeline& timeline() const { return *timeline_; }

  const Run* chosen_baseline() const { return baseline_.get(); }

  /// The chosen one if figures can be compared with it, which needs both to cover the same part of the launch.
  const Run* baseline() const;
  const Comparison& comparison() const { return comparison_; }

  /// The baseline's counterpart of an instruction, or null.
  const LineDifference* difference_of(InstructionIndex index) const { return differences_[index]; }

  /// The selected event, or null.
  const Event* event() const { return selected_event(run().result.recording, selection); }

  void select(InstructionIndex instruction);

  /// Selects the instruction and opens the view that says most about it.
  void jump_to(InstructionIndex instruction);
  void jump_to(const Finding& finding);
  void select_next_conflict(int direction);

  /// Opens the timeline of that CU, at the start of `workgroup` if one is given.
  void show_cu(CuId cu, std::optional<std::uint64_t> workgroup = std::nullopt);

  // Edits of the selected instruction.
  void move_selected(int direction);
  void move_selected_to(InstructionIndex place);
  void replace_selected(const std::string& text);
  void duplicate_selected();
  void erase_selected();

  /// The line of the listing that holds the selected instruction.
  std::string selected_line() const;

  Session session;
  Preferences preferences;
  View view = View::Summary;
  Selection selection;
  TimeRange range;  ///< Of the timeline.
  bool playing = false;
  bool wants_layout = false;  ///< The lds view should open on its advice.
  std::optional<FilePurpose> wanted_file;
  bool wants_launch_form = false;
  bool wants_program_form = false;
  std::filesystem::path chosen_program;        ///< The answer to FilePurpose::Program.
  std::optional<ProfileRequest> last_program;  ///< The last one that the user asked to run.

  Request machine_options;                 ///< --gpu, --set, --what-if and -I, which hold for every input.
  ValidationOptions validation;            ///< With no `against`, there is no measurement.
  std::shared_ptr<const Source> launches;  ///< A folder of launch files, if that is what was measured.

 private:
  void open_launch_or_code(Source source, ValidationOptions measurement);
  void await_program();
  void show_program(std::shared_ptr<const ProfiledProgram> program);
  void list_program(std::shared_ptr<const ProfiledProgram> program);
  void adopt(std::shared_ptr<const Run> run);
  InstructionIndex carried_instruction(const Run& next) const;
  void compare_with_baseline();
  void edit_selected(std::string_view verb, const std::function<int(Listing&, int line)>& edit);

  std::shared_ptr<const Run> run_, baseline_;
  const Timeline* timeline_ = nullptr;
  Comparison comparison_;
  std::vector<const LineDifference*> differences_;
  std::optional<std::uint64_t> wanted_workgroup_;
  bool may_ask_ = false;  // For what the last input lacks, if it does not open.
  bool quits_ = false;
  std::deque<Worker> workers_;
  std::shared_ptr<const ProfiledProgram> program_;
  int awaited_from_ = 0;  // The session's step when the program was asked for.
  FileWatch profile_watch_;
  ProgramLoader loader_;
};

}  // namespace cdnasim::gui
