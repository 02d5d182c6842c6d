// What is open: the variants that the user has tried, the run of each, and the work under way. It needs no window.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ui/gui/state/edit_guard.h"
#include "ui/gui/state/file_watch.h"
#include "ui/gui/state/saving.h"

namespace cdnasim::gui {

class Session {
 public:
  struct Step {
    Variant variant;
    std::shared_ptr<Run> run;  ///< Old steps give theirs up to bound memory, and run again when needed.
    std::shared_ptr<const Run> baseline;
    bool baseline_is_chosen = false;  ///< It then stays, whatever is changed or opened.
    double time_us = 0;               ///< Of its whole launch, or 0.
  };

  explicit Session(RunOptions options = {}) : options_(std::move(options)) {}

  /// The run on show becomes the baseline, unless one has been chosen.
  /// It does not ask about unsaved edits; Workspace::open does.
  void open(Source source);

  /// Runs one of these saved steps, and then adds them all to those that undo reaches.
  void restore(std::vector<Step> steps, int position);

  /// Shows a run that was made elsewhere.
  void show(std::shared_ptr<Run> run);

  /// Reads the files again, once the user has answered for any unsaved edits.
  void reload();

  /// Marks the runs of a file that has changed as stale, and reloads unless that would drop edits.
  bool follow_files();

  // Each change is one step of undo. One that fails sets error() and leaves the last good run.
  void set_gpu(const std::string& gpu);
  void set_define(const std::string& name, const std::string& value);
  void set_values(const std::vector<std::string>& settings, const std::string& description);
  void set_memory_timing(MemoryTiming memory);
  void set_layout(std::shared_ptr<const LdsRemap> remap, const std::string& description);

  /// The same code with another launch. Whether a kernel's caches are warm is then up to its what-ifs alone.
  void set_launch(const Source& launched);
  void edit_schedule(const std::string& description, const std::function<void(Schedule&)>& edit);

  /// `edit` returns the line to select afterwards, or 0 if it changed nothing.
  void edit_listing(const std::string& description, const std::function<int(Listing&)>& edit);

  /// Runs the same variant again if `cu` was not recorded.
  void show_cu(CuId cu);

  void go_to(int step);
  void undo();
  void redo() { go_to(position_ + 1); }
  void set_baseline(std::shared_ptr<const Run> baseline, bool chosen = true);
  void cancel();

  /// What saving as `path` would write. Both throw InputError. Saving lets go what the guard holds back.
  std::vector<SavedFile> files_for(const std::filesystem::path& path) const;
  void save(const std::vector<SavedFile>& files);

  bool has_unsaved_edits() const { return run() && !guard_.is_saved(newest_edit()); }

  /// Calls `proceed` now, or hands it to the guard if there are unsaved edits.
  void leave(std::string action, std::function<void()> proceed);
  EditGuard& guard() { return guard_; }
  const EditGuard& guard() const { return guard_; }

  /// Why the run on show is not that of the files and the last change, or empty if it is.
  std::string why_stale() const;

  /// Takes in what the worker has finished, and says whether there was anything.
  bool poll() { return worker_.poll(); }
  Worker::Status status() const { return worker_.status(); }

  /// Null until something has run.
  std::shared_ptr<const Run> run() const { return steps_.empty() ? nullptr : steps_[position_].run; }
  std::shared_ptr<const Run> baseline() const { return steps_.empty() ? nullptr : steps_[position_].baseline; }

  /// That of the run on show. There must be one.
  const Variant& variant() const { return steps_[position_].variant; }

  /// A variant that has been ordered but has no run yet, or null.
  const Variant* pending() const { return pending_ ? &*pending_ : nullptr; }

  /// That on show, or an edit of it that is still running.
  const Variant& newest_edit() const {
    return pending_ && pending_->source == variant().source ? *pending_ : variant();
  }

  const RunOptions& options() const { return options_; }
  const std::vector<Step>& steps() const { return steps_; }
  int position() const { return position_; }
  bool can_edit() const { return run() && run()->prepared && !opening_; }

  const std::string& error() const { return error_; }

  /// An empty message dismisses the error.
  void set_error(std::string message);

  /// The input that error() is about, if it could not be opened at all.
  const Source* unopened() const { return unopened_ ? unopened_->source.get() : nullptr; }

 private:
  const Variant& latest() const { return pending_ ? *pending_ : variant(); }
  void change(const std::string& description, const std::function<bool(Variant&)>& apply);
  void change_source(const std::string& description, const std::function<void(Source&)>& apply);

  /// The run goes into the step `slot`, or else into a new one.
  void start(Variant variant, std::optional<int> slot, bool preview);
  void accept(const Variant& variant, std::shared_ptr<Run> run, std::optional<int> slot);
  std::shared_ptr<const Run> baseline_for(const Run& next) const;
  int add_step(const Variant& variant, const Run& next);
  void release_old_runs();
  void watch_files();

  RunOptions options_;
  std::vector<Step> steps_;
  int position_ = 0;
  std::optional<Variant> pending_;
  bool opening_ = false;        // The pending variant is another input, not a change.
  bool outdates_ = false;       // The pending variant differs from the one on show.
  std::vector<Step> restored_;  // Around the pending variant, if that is from a saved workspace.
  std::optional<Variant> unopened_;
  std::string error_;
  std::string failed_;  // The change that error_ is about.
  EditGuard guard_;
  FileWatch watch_, unopened_watch_;
  Worker worker_;
};

}  // namespace cdnasim::gui
