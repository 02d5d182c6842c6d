#pragma once

#include <vector>

#include "ui/gui/logic/time_use.h"
#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// Beside the timeline: the waves and pipes at the cursor, the bookmarks, or what a measured range holds.
class TimelineDetails : public Panel {
 public:
  explicit TimelineDetails(Workspace& workspace) : Panel(workspace), range_use_(workspace.add_worker()) {}
  void draw() override;

 private:
  void draw_selected_wave() const;
  void draw_all_waves() const;
  void draw_pipes();
  void draw_bookmark_list() const;
  void draw_range();

  std::vector<std::pair<Unit, std::optional<PipeGap>>> pipes_;
  std::tuple<std::uint64_t, CuId, Selection> pipes_for_{};
  Computed<std::tuple<std::uint64_t, CuId, TimeRange>, RangeUse> range_use_;
  std::uint64_t ranges_ = 0;  // Counts the frames without statistics, so that each range's differ in this.
};

}  // namespace cdnasim::gui
