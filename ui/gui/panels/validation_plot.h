// Predicted against measured, on logarithmic axes.
#pragma once

#include <string>
#include <vector>

#include "sim/tools/validate/validation.h"

namespace cdnasim::gui {

struct PlotPoint {
  int index = 0;  ///< Of its launch or row.
  std::string name;
  const ValidationRow* row = nullptr;
};

/// Rows that are zero on either side have no place on logarithmic axes, and are left out.
std::vector<PlotPoint> points_of_rows(const Validation& validation);
std::vector<PlotPoint> points_of_launches(const ValidationReport& report, std::string_view row);

/// Predicted against measured. Returns the index of the point that was clicked, or -1.
int draw_agreement_plot(const std::vector<PlotPoint>& points, int selected, std::string_view unit);

}  // namespace cdnasim::gui
