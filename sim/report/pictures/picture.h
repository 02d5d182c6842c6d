// Pictures as plain shapes, which the HTML page and the visualizer both draw. Sizes are in pixels at scale 1.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/lds/lds_banks.h"
#include "sim/result/result.h"

namespace cdnasim {

struct Picture {
  enum class Tone : std::uint8_t { None, Text, Dim, Grid, Panel, Accent, Warning, Series };
  enum class Anchor : std::uint8_t { Start, Middle, End };

  struct Paint {
    Tone tone = Tone::Text;
    int series = 0;  ///< Which XCD, buffer or level.
    double opacity = 1;
  };
  struct Point {
    double x = 0, y = 0;
  };
  struct Area {
    double x = 0, y = 0, width = 0, height = 0;
    Paint paint;
    std::string hint;  ///< Shown under the pointer.
  };
  struct Stroke {
    Point from, to;
    Paint paint;
    double width = 1;
  };
  struct Dot {
    Point at;
    Paint paint;
    bool hollow = false;
  };
  struct Label {
    Point at;  ///< Half way up the text.
    std::string text;
    Paint paint{Tone::Dim};
    Anchor anchor = Anchor::Start;
  };

  static constexpr double kDotRadius = 5, kLetterWidth = 6.4, kLineHeight = 15;

  double width = 0, height = 0;
  // Drawn in this order.
  std::vector<Area> areas;
  std::vector<Stroke> strokes;
  std::vector<Dot> dots;
  std::vector<Label> labels;

  /// Adds a swatch and its name at `at`, or on the next line if they do not fit, and moves `at` past them.
  void add_key(Point& at, const std::string& name, Paint paint) {
    const double needed = 28 + kLetterWidth * static_cast<double>(name.size());
    if (at.x > 0 && at.x + needed > width) at = {0, at.y + kLineHeight};
    areas.push_back({at.x, at.y - 5, 10, 10, paint});
    labels.push_back({{at.x + 14, at.y}, name});
    at.x += needed;
  }
};

// Each has no height if the result lacks what it shows. `baseline` may be null.
Picture roofline(const Result& result, const Result* baseline, double width, double height);
Picture memory_chart(const Result& result, const Result* baseline, double width, double height);

/// For each XCD over time: what its L2 holds by buffer, its hit rate, and each channel's traffic.
Picture l2_over_time(const Result& result, const Result* baseline, double width, double height);

/// The grid, coloured by the XCD that ran each workgroup.
Picture grid_map(const Result& result, double width, double height);

/// Which parts of each buffer each XCD read.
Picture buffer_maps(const Result& result, double width);

/// The passes that each bank needs, for each group of lanes.
Picture bank_heatmap(const LdsExplanation& explanation, double width);

}  // namespace cdnasim
