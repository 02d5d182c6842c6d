#pragma once

#include <optional>

#include "sim/tools/schedule/schedule_report.h"
#include "ui/gui/panels/loop_panel.h"

namespace cdnasim::gui {

/// A main loop's streams against its MFMA slots. Instructions are dragged and waits are changed in place.
/// For a kernel that is no custom schedule, it shows a LoopPanel.
class SchedulePanel : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

 private:
  /// The newest edit, even if its timing has not arrived yet.
  const Schedule& schedule() const;
  const ScheduleReport& report() const { return *run().schedule_report; }

  void draw_timing() const;
  void draw_toolbar();
  void draw_grid();
  void draw_stream(const StreamPlan& plan, const Box& row);
  void draw_step(const Step& step, const Box& box);
  void draw_worst_stalls();
  void draw_chosen();
  void draw_findings();

  SlotGrid slot_grid() const { return {schedule().shape.mfmas()}; }
  void choose_neighbour(int rows, int entries);
  void move_chosen(int slot);
  void add_sync_op(const SyncOp& sync);

  LoopPanel loop_{workspace()};
  int path_ = 0;
  std::optional<Step> chosen_;
  bool dragging_ = false;
};

}  // namespace cdnasim::gui
