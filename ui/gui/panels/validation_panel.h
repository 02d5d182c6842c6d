#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "sim/tools/validate/validation.h"
#include "ui/gui/panels/panel.h"
#include "ui/gui/panels/timeline_canvas.h"

namespace cdnasim::gui {

/// A measurement beside the prediction: a thread trace's timeline, counters and times, or a folder of results.
class ValidationPanel : public Panel {
 public:
  explicit ValidationPanel(Workspace& workspace) : Panel(workspace), outcome_(workspace.add_worker()) {}
  void draw() override;

 private:
  struct Outcome {
    ValidationReport report;
    std::shared_ptr<const Run> replay;  // If the measurement is a thread trace.
  };
  using Key = std::tuple<std::shared_ptr<const Source>, std::vector<std::string>, std::filesystem::path, bool>;

  /// Whether the launch on show is one of a program, and the measurement a recording that may hold the others.
  bool may_show_program();
  void request_outcome();
  void draw_advice() const;
  void draw_trace(const Run& predicted, const Draw& details);
  void draw_timelines(const Run& predicted, Selection& chosen);
  void draw_report(const ValidationReport& report);

  Computed<Key, Outcome> outcome_;
  TimelineCanvas measured_canvas_, predicted_canvas_;
  TimeRange range_;
  Selection replay_selection_;  // In a replay that is not the workspace's run.
  std::uint64_t shown_run_ = 0;
  int launch_ = 0;
  int only_launch_ = 0;
  std::filesystem::path seen_against_;
  bool from_profiler_ = false;  // Of seen_against_.
  std::string plotted_ = "time_us";
};

}  // namespace cdnasim::gui
