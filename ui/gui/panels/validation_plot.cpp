#include "ui/gui/panels/validation_plot.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "ui/gui/logic/words.h"
#include "ui/gui/panels/validation_parts.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {
namespace {

void add_point(std::vector<PlotPoint>& points, int index, const std::string& name, const ValidationRow* row) {
  if (row != nullptr && row->measured > 0 && row->predicted > 0) points.push_back({index, name, row});
}

/// A square with the same powers of ten along both sides.
struct LogSquare {
  Box box;
  int lowest = 0, highest = 1;

  ImVec2 at(double x, double y) const {
    const auto along = [&](double value) {
      return static_cast<float>((std::log10(value) - lowest) / (highest - lowest));
    };
    return {box.x + box.width * along(x), box.bottom() - box.height * along(y)};
  }
};

void draw_axes(const LogSquare& square) {
  const Box& box = square.box;
  fill(box, kBackground);
  for (int power = square.lowest; power <= square.highest; ++power) {
    const double value = std::pow(10, power);
    const ImVec2 point = square.at(value, value);
    const std::string text = power < 0 ? fmt::format("{:g}", value) : compact(value);
    fill({point.x, box.y, 1, box.height}, kRaised);
    fill({box.x, point.y, box.width, 1}, kRaised);
    label({point.x - px(24), box.bottom(), px(48), px(18)}, text, {kDim, Font::Small, Align::Center});
    label({box.x - px(46), point.y - px(8), px(42), px(16)}, text, {kDim, Font::Small, Align::Right});
  }
  ImGui::GetWindowDrawList()->AddLine({box.x, box.bottom()}, {box.right(), box.y}, kFaint, px(1));
  label({box.x, box.bottom() + px(16), box.width, px(18)}, "measured →", {kText, Font::Small, Align::Center});
  label({box.x + px(6), box.y + px(4), box.width, px(16)}, "↑ predicted", {kText, Font::Small});
}

/// The points that are within `tolerance`, beside the diagonal.
void draw_band(const LogSquare& square, double tolerance) {
  const Clip clip(square.box);
  const double from = std::pow(10, square.lowest), to = std::pow(10, square.highest);
  const double above = 1 + tolerance, below = std::max(1 - tolerance, from / to);
  ImGui::GetWindowDrawList()->AddQuadFilled(square.at(from, from * above), square.at(to, to * above),
                                            square.at(to, to * below), square.at(from, from * below),
                                            faded(kGood, 0.14F));
}

/// From the lowest sample to the highest.
void draw_spread(const LogSquare& square, const ValidationRow& row) {
  if (row.lowest <= 0) return;
  const Clip clip(square.box);
  ImGui::GetWindowDrawList()->AddLine(square.at(row.lowest, row.predicted), square.at(row.highest, row.predicted),
                                      verdict_color(row.verdict), px(1));
}

}  // namespace

std::vector<PlotPoint> points_of_rows(const Validation& validation) {
  std::vector<PlotPoint> points;
  for (int index = 0; const ValidationRow& row : validation.rows) add_point(points, index++, row.name, &row);
  return points;
}

std::vector<PlotPoint> points_of_launches(const ValidationReport& report, std::string_view row) {
  std::vector<PlotPoint> points;
  for (int index = 0; const Validation& launch : report.launches)
    add_point(points, index++, launch.launch, launch.row(row));
  return points;
}

int draw_agreement_plot(const std::vector<PlotPoint>& points, int selected, std::string_view unit) {
  heading("Predicted against measured", unit);
  if (points.empty()) {
    paragraph("There is no figure to plot.", kDim);
    return -1;
  }
  legend_entry("within tolerance", kGood);
  for (const auto& [name, color] : {std::pair("outside it (squares)", kBad), {"ignored", kFaint}}) {
    same_line_if_fits(px(140));
    legend_entry(name, color);
  }
  double least = HUGE_VAL, most = 0;
  for (const PlotPoint& point : points) {
    least = std::min({least, point.row->measured, point.row->predicted});
    most = std::max({most, point.row->measured, point.row->predicted});
  }
  const Box room = canvas("plot", 0, 0);
  const float side = std::max(std::min(room.width - px(66), room.height - px(44)), 1.0F);
  const LogSquare square{{room.x + px(46), room.y + px(8), side, side},
                         static_cast<int>(std::floor(std::log10(least))),
                         static_cast<int>(std::floor(std::log10(most))) + 1};
  draw_axes(square);
  const double tolerance = points.front().row->tolerance;
  if (std::ranges::all_of(points, [&](const PlotPoint& point) { return point.row->tolerance == tolerance; }))
    draw_band(square, tolerance);

  const PlotPoint* pointed = nullptr;
  for (const PlotPoint& point : points) {
    draw_spread(square, *point.row);
    const ImVec2 center = square.at(point.row->measured, point.row->predicted);
    const Box mark = Box{center.x, center.y}.inset(-px(5), -px(5));
    fill(mark, verdict_color(point.row->verdict), point.row->verdict == Verdict::Fail ? 0 : px(5));
    if (point.index == selected) outline(mark.inset(-px(3), -px(3)), kText);
    if (mark.inset(-px(2), -px(2)).contains(ImGui::GetMousePos())) pointed = &point;
  }
  if (pointed == nullptr) return -1;
  hint(fmt::format("{}: predicted {}, measured {} {}", pointed->name, number_text(pointed->row->predicted),
                   number_text(pointed->row->measured), pointed->row->unit));
  return ImGui::IsItemClicked() ? pointed->index : -1;
}

}  // namespace cdnasim::gui
