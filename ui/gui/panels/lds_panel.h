#pragma once

#include "ui/gui/panels/access_picture.h"
#include "ui/gui/panels/layout_panel.h"
#include "ui/gui/panels/scratch_pad.h"

namespace cdnasim::gui {

/// Bank heatmaps by instruction and over time, one access in detail, and a layout without conflicts.
class LdsPanel : public Panel {
 public:
  explicit LdsPanel(Workspace& workspace) : Panel(workspace), scratch_pad_(workspace), layouts_(workspace) {}
  void draw() override;

 private:
  const Run* shown_baseline() const;
  void follow_selection();

  /// Of the run on show, or of the baseline.
  void draw_heatmap(const Run& shown, const char* name);
  void draw_lower_pane();
  void draw_over_time() const;
  void draw_access();

  std::array<std::pair<std::uint64_t, InstructionIndex>, 2> revealed_{};  // In the baseline, and in the run.
  AccessPicture picture_;
  ScratchPad scratch_pad_;
  LayoutPanel layouts_;
};

}  // namespace cdnasim::gui
