#pragma once

#include "ui/gui/panels/drawings.h"

namespace cdnasim::gui {

/// The time, what limits it, and the findings in order of cost.
class SummaryPanel : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

 private:
  void draw_figures() const;
  void draw_findings();
  void draw_comparison() const;
  void draw_breakdown() const;
  void draw_hot_spots() const;
  void draw_charts();
  void draw_lines();

  Drawing roofline_{roofline}, memory_chart_{memory_chart};
  Tables time_{{account_table, lifts_table}}, rates_{{rates_table}}, buffers_{{buffers_table}};
  Tables sources_{{sources_table, mix_table}}, loop_{{matrix_idle_table, barriers_table, loads_table}};
};

}  // namespace cdnasim::gui
