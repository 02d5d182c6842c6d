#pragma once

#include <optional>

#include "ui/gui/logic/time_range.h"
#include "ui/gui/widgets/paint.h"

namespace cdnasim::gui {

/// Cycles laid across a box.
struct TimeAxis {
  Box box;
  TimeRange range;

  /// Far-off cycles are held just outside the box, where a float still has its precision.
  float x_of(double cycle) const {
    return box.x + box.width * static_cast<float>(std::clamp(range.fraction_of(cycle), -0.5, 1.5));
  }
  double cycle_at(float x) const { return range.at((x - box.x) / box.width); }

  /// Ticks with their cycles, in a strip above or below the box.
  void draw_ruler(const Box& strip) const;

  /// A vertical line through the box.
  void draw_cursor(double cycle, Color color) const;
};

/// Zooming, panning and measuring with mouse and keys.
class TimeNavigator {
 public:
  /// Call straight after the canvas that holds `box`. Returns true if the mouse clicked in it without dragging.
  bool navigate(const Box& box, TimeRange& range, const TimeRange& whole);

  /// `anchor` stays in place while zooming.
  void follow_keys(TimeRange& range, const TimeRange& whole, double anchor);

  void draw_measure(const TimeAxis& axis, double clock_mhz) const;

  /// The range that was dragged over, until the next click.
  std::optional<TimeRange>& measured() { return measured_; }

 private:
  std::optional<TimeRange> measured_;
};

}  // namespace cdnasim::gui
