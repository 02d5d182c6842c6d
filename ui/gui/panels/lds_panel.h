#pragma once

#include "sim/tools/layout/advice.h"
#include "ui/gui/panels/access_picture.h"
#include "ui/gui/panels/scratch_pad.h"

namespace cdnasim::gui {

/// Bank heatmaps by instruction and over time, one access in detail, and a layout without conflicts.
class LdsPanel : public Panel {
 public:
  explicit LdsPanel(Workspace& workspace)
      : Panel(workspace), scratch_pad_(workspace), advice_(workspace.add_worker()) {}
  void draw() override;

 private:
  struct Advice {
    LayoutAdvice layout;
    std::vector<BankRow> rows;  // As they would be.
  };

  static Advice advise(const Run& run, EngineOptions engine, const Worker::Context& context);

  void follow_selection();
  void draw_heatmap(const std::vector<BankRow>& rows, const char* name);
  void draw_over_time() const;
  void draw_access();
  void draw_advice();

  int page_ = 0;
  std::pair<std::uint64_t, InstructionIndex> revealed_{};
  AccessPicture picture_;
  ScratchPad scratch_pad_;
  Computed<std::uint64_t, Advice> advice_;
};

}  // namespace cdnasim::gui
