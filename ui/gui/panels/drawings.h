// Draws the pictures and tables that the reports share with the visualizer.
#pragma once

#include <functional>
#include <tuple>

#include "sim/report/pictures/picture.h"
#include "sim/report/tables.h"
#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// A picture, which is made again only when the run, the baseline or the room changes.
class Drawing {
 public:
  using Maker = std::function<Picture(const Result&, const Result* baseline, double width, double height)>;

  explicit Drawing(Maker make) : make_(std::move(make)) {}

  /// As wide as the window. It gets the height that is left, or `least_height` at scale 1 if that is more.
  /// Returns false, having drawn nothing, if the run lacks what it shows.
  bool draw(const Workspace& workspace, float least_height);

 private:
  Maker make_;
  Picture picture_;
  std::tuple<std::uint64_t, std::uint64_t, int, int> made_for_{};
};

/// Tables, each under its title. A click on a row goes to its instruction.
class Tables {
 public:
  using Maker = ResultTable (*)(const Result&);

  explicit Tables(std::vector<Maker> makers) : makers_(std::move(makers)) {}

  /// Of a longer table, the other rows can be unfolded.
  void draw(Workspace& workspace, std::size_t most_rows);

 private:
  struct Made {
    ResultTable table;
    std::vector<float> widths;
  };

  std::vector<Maker> makers_;
  std::vector<Made> made_;
  std::pair<std::uint64_t, float> made_for_{};
};

}  // namespace cdnasim::gui
