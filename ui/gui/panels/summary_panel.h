#pragma once

#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// The time, what limits it, and the findings in order of cost.
class SummaryPanel : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

 private:
  void draw_figures() const;
  void draw_findings() const;
  void draw_comparison() const;
  void draw_breakdown() const;
  void draw_hot_spots() const;
};

}  // namespace cdnasim::gui
