#pragma once

#include <string>

#include "ui/gui/panels/panel.h"
#include "ui/gui/panels/timeline_canvas.h"
#include "ui/gui/panels/timeline_details.h"

namespace cdnasim::gui {

/// One CU's waves and pipes over time, with playback and the state of each wave at the cursor.
class TimelinePanel : public Panel {
 public:
  explicit TimelinePanel(Workspace& workspace) : Panel(workspace), details_(workspace) {}
  void draw() override;

 private:
  TimeRange whole() const;
  const Run* shown_baseline() const;

  /// `end` is -1 to start a range at the cursor, and 1 to end it there.
  void measure_to_cursor(int end) const;
  void step(Stride stride, int direction) const;
  void toggle_playing() const;
  void play();
  void draw_toolbar();
  void draw_cu_picker();
  void draw_canvases();

  TimelineCanvas canvas_, baseline_canvas_;
  TimelineDetails details_;
  double unplayed_ = 0;  // The part of a cycle that playback has not moved yet.
  std::string workgroup_;
};

}  // namespace cdnasim::gui
