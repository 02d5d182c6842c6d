#pragma once

#include <optional>
#include <vector>

#include "ui/gui/logic/selection.h"
#include "ui/gui/state/run.h"
#include "ui/gui/widgets/time_axis.h"

namespace cdnasim::gui {

/// The tracks of one CU under a ruler. Canvases that share a range zoom and pan together.
class TimelineCanvas {
 public:
  struct Scene {
    const Run& run;
    const Timeline& timeline;
    TimeRange whole;  ///< The range stays inside it.
    Selection selection;
    std::vector<Cycle> bookmarks;
  };

  /// Fills the rest of the window. Returns what the user clicked on.
  std::optional<Selection> draw(const Scene& scene, TimeRange& range);

  /// A strip with the whole recording, in which the range is marked and can be dragged.
  void draw_overview(const Scene& scene, TimeRange& range);

  TimeNavigator& navigator() { return navigator_; }

 private:
  void prepare(const Scene& scene, const TimeAxis& axis);
  std::optional<Selection> draw_tracks(const Scene& scene, TimeRange& range, TimeAxis& axis);
  void draw_blocks(const Scene& scene, int track, const TimeAxis& row) const;

  /// The wave, instruction and cycle under the mouse. `explain` shows them in a tooltip.
  Selection point_at(const Scene& scene, int track, const TimeAxis& row, bool explain) const;

  TimeNavigator navigator_;
  std::vector<TrackPicture> pictures_;
  std::vector<Mix> overview_;
  std::tuple<std::uint64_t, CuId, TimeRange, int> overview_for_{};
  std::pair<std::uint64_t, int> revealed_{};  // The run and wave that were last scrolled to.
  std::vector<bool> faulty_;                  // For each instruction, whether an error names it.
  std::tuple<std::uint64_t, CuId, TimeRange, int, std::size_t> prepared_for_{};
};

}  // namespace cdnasim::gui
