#pragma once

#include <string>

#include "ui/gui/panels/panel.h"
#include "ui/gui/panels/timeline_canvas.h"

namespace cdnasim::gui {

/// One CU's waves and pipes over time, with playback and the state of each wave at the cursor.
class TimelinePanel : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

 private:
  TimeRange whole() const;
  const Run* shown_baseline() const { return with_baseline_ ? workspace().chosen_baseline() : nullptr; }
  void step(Stride stride, int direction) const;
  void toggle_playing() const;
  void play();
  void draw_toolbar();
  void draw_cu_picker();
  void draw_canvases();
  void draw_selected_wave() const;
  void draw_all_waves() const;

  TimelineCanvas canvas_, baseline_canvas_;
  bool with_baseline_ = true;
  double unplayed_ = 0;  // The part of a cycle that playback has not moved yet.
  std::string workgroup_;
};

}  // namespace cdnasim::gui
