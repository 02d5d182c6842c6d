#pragma once

#include <vector>

#include "ui/gui/panels/drawings.h"
#include "ui/gui/panels/grid_panel.h"
#include "ui/gui/widgets/time_axis.h"

namespace cdnasim::gui {

/// Every CU over time, what each XCD's L2 holds, and which XCD ran and read what.
class DevicePanel : public Panel {
 public:
  explicit DevicePanel(Workspace& workspace) : Panel(workspace), grid_(workspace) {}
  void draw() override;

 private:
  void prepare(const TimeAxis& axis);
  void draw_cus();
  void point_at(CuId cu, Cycle cycle, bool clicked) const;
  void draw_caches();
  void draw_order();

  Drawing l2_{l2_over_time};
  Drawing grid_map_{
      [](const Result& result, const Result*, double width, double height) { return grid_map(result, width, height); }};
  Drawing buffer_maps_{
      [](const Result& result, const Result*, double width, double) { return buffer_maps(result, width); }};
  Tables buffers_{{buffers_table}};
  GridPanel grid_;
  TimeNavigator navigator_;
  TimeRange range_;
  std::vector<std::vector<DeviceMap::Stretch>> stretches_;  // For each CU.
  std::tuple<std::uint64_t, TimeRange, int> prepared_for_{};
};

}  // namespace cdnasim::gui
