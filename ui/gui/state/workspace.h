// What all panels share: the session, the one selection and the view on show. It needs no window.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "sim/tools/validate/validation.h"
#include "ui/gui/logic/selection.h"
#include "ui/gui/state/baselines.h"
#include "ui/gui/state/preferences.h"
#include "ui/gui/state/program_loader.h"
#include "ui/gui/state/session.h"
#include "ui/gui/state/trail.h"

namespace cdnasim::gui {

enum class View : std::uint8_t { Summary, Code, Lds, Timeline, Device, Validation, Schedule, Program, Compare };
inline constexpr std::array<std::string_view, 9> kViewNames{"summary",    "code",     "lds",     "timeline", "device",
                                                            "validation", "schedule", "program", "compare"};

constexpr std::string_view name_of(View view) { return kViewNames[static_cast<int>(view)]; }

/// Throws InputError.
View view_named(std::string_view name);

/// What a file is asked for.
enum class FilePurpose : std::uint8_t { Open, Measurement, Baseline, Save, Workspace, Report, Picture };

struct SavedWorkspace;

class Workspace {
 public:
  explicit Workspace(RunOptions options = {});

  /// Follows the session to its present run, and carries the selection over. Between two calls the run stays the same.
  bool update();

  /// Asks first about unsaved edits. A folder of launch files has no run of its own, and is only validated.
  /// A saved workspace is restored.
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

  /// Makes and writes a file off the window's thread.
  void write_later(const std::filesystem::path& path, std::function<std::string()> contents);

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

  /// The name that it is kept under, or else its input and changes.
  std::string name_of_baseline(const Run& baseline) const;

  /// Each of these three chooses the baseline, once it has run. An id that none of `baselines` has chooses none.
  void keep_baseline(const std::shared_ptr<const Run>& run);
  void open_baseline(const std::filesystem::path& input);
  void use_baseline(std::uint64_t id);

  /// The baseline's counterpart of an instruction, or null.
  const LineDifference* difference_of(InstructionIndex index) const { return differences_[index]; }

  /// The selected event, or null.
  const Event* event() const { return selected_event(run().result.recording, selection); }

  void select(InstructionIndex instruction);

  /// As select, for a jump that travel() can take back. So can it any change of the view.
  void go_to(InstructionIndex instruction);
  void go_to(const Selection& wanted);

  /// Selects the instruction and opens the view that says most about it.
  void jump_to(InstructionIndex instruction);
  void jump_to(const Finding& finding);

  /// Goes to the neighbour of the selected instruction in `ranking`, or else to its first.
  void step_through(const std::vector<InstructionIndex>& ranking, int direction);

  /// Opens the timeline, close enough to read the selected event.
  void zoom_to_selection();

  /// Opens the timeline of that CU, and there `workgroup` at `cycle` or at its start.
  void show_cu(CuId cu, std::optional<std::uint64_t> workgroup = std::nullopt,
               std::optional<Cycle> cycle = std::nullopt);

  /// `direction` is -1 for back and 1 for forward.
  void travel(int direction);
  bool can_travel(int direction) const { return has_run() && trail_.leads(direction); }

  void toggle_bookmark();
  void visit(const Bookmark& bookmark);
  void visit_next_bookmark(int direction);
  bool is_listed(const Bookmark& bookmark) const;

  /// What a panel shows of itself, such as which of its pages. A saved workspace keeps it, and may hold any number.
  int& page(const std::string& name) { return pages_[name]; }

  /// From the update() that restores a saved workspace until the next.
  bool is_just_restored() const { return just_restored_; }
  SavedWorkspace snapshot() const;

  /// Whether the finding's edit can be made in the listing on show.
  bool can_apply(const Finding& finding) const;
  void apply(const Finding& finding);

  // Edits of the selected instruction.
  void move_selected(int direction);
  void move_selected_to(InstructionIndex place);
  void replace_selected(const std::string& text);
  void duplicate_selected();
  void erase_selected();

  /// The line of the listing that holds the selected instruction.
  std::string selected_line() const;

  Session session;
  Baselines baselines;
  Preferences preferences;
  View view = View::Summary;
  Selection selection;
  TimeRange range;  ///< Of the timeline.
  std::optional<TimeRange> measured;
  std::vector<Bookmark> bookmarks;  ///< By cycle.
  std::string notice;               ///< What has just been done, until the next key or click.
  bool playing = false;
  bool wants_layout = false;  ///< The lds view should open on its advice.
  std::optional<FilePurpose> wanted_file;
  std::optional<FileTask> wanted_task;   ///< For any other purpose.
  std::filesystem::path wanted_picture;  ///< Where the window is to write one of itself.
  bool wants_launch_form = false;
  bool wants_program_form = false;
  bool wants_help = false, wants_palette = false;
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
  bool add_baseline(KeptBaseline baseline);
  void take_wanted_baseline();
  void open_saved(const std::filesystem::path& file);
  void finish_restoring();
  Place here() const;
  void visit(const Place& place);
  void stand_at(const Place& place);
  void show_workgroup(std::uint64_t workgroup, std::optional<Cycle> cycle);
  void follow_jumps();
  void edit_selected(std::string_view verb, const std::function<int(Listing&, int line)>& edit);

  std::shared_ptr<const Run> run_, baseline_;
  const Timeline* timeline_ = nullptr;
  Comparison comparison_;
  std::vector<const LineDifference*> differences_;
  struct WantedBaseline {
    std::uint64_t id = 0;
    bool chosen = true;
    std::optional<TimeRange> range;  // A saved one, which may reach beyond the run's own.
  } wanted_baseline_;
  bool keeps_range_ = false;  // When that baseline arrives.
  Trail trail_;
  std::optional<Place> left_;  // Where the last frame began.
  bool jumped_ = false;
  std::function<void()> arrive_;  // Once the CU that was asked for is recorded.
  std::map<std::string, int> pages_;
  std::shared_ptr<const SavedWorkspace> restoring_;
  bool just_restored_ = false;
  bool may_ask_ = false;  // For what the last input lacks, if it does not open.
  bool quits_ = false;
  std::deque<Worker> workers_;
  Worker& writer_ = add_worker();
  std::shared_ptr<const ProfiledProgram> program_;
  int awaited_from_ = 0;  // The session's step when the program was asked for.
  FileWatch profile_watch_;
  ProgramLoader loader_;
};

}  // namespace cdnasim::gui
