#pragma once

#include <vector>

#include "ui/gui/panels/grid_panel.h"
#include "ui/gui/widgets/time_axis.h"

namespace cdnasim::gui {

/// Every CU over time, and each cache's hit rate and traffic.
class DevicePanel : public Panel {
 public:
  explicit DevicePanel(Workspace& workspace) : Panel(workspace), grid_(workspace) {}
  void draw() override;

 private:
  void prepare(const TimeAxis& axis);
  void draw_cus();
  void point_at(CuId cu, Cycle cycle, bool clicked) const;
  void draw_caches() const;

  int shows_grid_ = 0;
  GridPanel grid_;
  TimeNavigator navigator_;
  TimeRange range_;
  std::vector<std::vector<DeviceMap::Stretch>> stretches_;  // For each CU.
  std::tuple<std::uint64_t, TimeRange, int> prepared_for_{};
};

}  // namespace cdnasim::gui
