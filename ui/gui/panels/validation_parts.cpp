#include "ui/gui/panels/validation_parts.h"

#include <cmath>

#include <fmt/core.h>

#include "sim/report/phrases.h"
#include "ui/gui/logic/words.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {
namespace {

Color verdict_color(Verdict verdict) {
  return verdict == Verdict::Pass ? kGood : verdict == Verdict::Fail ? kBad : kFaint;
}

std::string number_text(double value) {
  return value == std::round(value) || value >= 1000 ? rounded(value) : decimals(value, 2);
}

/// The name takes what the other columns leave.
void table_line(std::string_view name, const std::vector<std::string>& cells, Color last, Color rest = kText) {
  Box box = reserve(0, px(16));
  const int count = static_cast<int>(cells.size());
  const float width = std::min(px(104), std::round(box.width / (static_cast<float>(count) + 1.5F)));
  label(box.cut_right(width * 0.6F), cells.back(), {last, Font::Small, Align::Right});
  for (int i = count - 2; i >= 0; --i)
    label(box.cut_right(i == count - 2 ? width * 0.7F : width), cells[i], {rest, Font::Small, Align::Right});
  label(box, name, {rest, Font::SmallMono});
}

void draw_rows(const Validation& validation) {
  if (!validation.rows.empty()) {
    paragraph(predicted_caches_text(validation), kDim);
    std::vector<std::string> titles{"predicted", "measured", "error", "verdict"};
    if (validation.rows.front().predicted_warm) titles = {"cold", "warm", "measured", "error", "verdict"};
    table_line("", titles, kDim, kDim);
  }
  for (const ValidationRow& row : validation.rows) {
    const std::string error = row.measured == 0 && row.predicted != 0 ? "–" : change_text(row.measured, row.predicted);
    std::vector cells{number_text(row.predicted_cold.value_or(row.predicted)), number_text(row.measured), error,
                      std::string(name_of(row.verdict))};
    if (row.predicted_warm) cells.insert(cells.begin() + 1, number_text(*row.predicted_warm));
    table_line(row.name, cells, verdict_color(row.verdict));
    hint(fmt::format("{}, in {}. Tolerance {}. {}, from {} to {}.", row.name, row.unit, percent(row.tolerance),
                     counted(row.samples, "sample"), number_text(row.lowest), number_text(row.highest)));
  }
  if (!validation.probed.empty()) table_line("", {"configured", "measured", "", "verdict"}, kDim, kDim);
  for (const ProbedValue& value : validation.probed) {
    table_line(value.key, {value.configured, value.measured, "", std::string(name_of(value.verdict))},
               verdict_color(value.verdict));
    hint(value.evidence);
  }
  for (const OutputComparison& output : validation.outputs) {
    fact(output.name,
         fmt::format("{} of {} out of tolerance", with_commas(output.wrong), counted(output.elements, "element")),
         verdict_color(output.verdict));
  }
}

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

}  // namespace

void draw_validation(const Validation& validation) {
  paragraph(validation.ok() ? "Within tolerance" : "Out of tolerance", validation.ok() ? kGood : kBad, Font::Strong);
  paragraph(fmt::format("{} on {}, against {}", validation.kernel, validation.gpu, validation.source), kDim);
  if (!validation.hardware)
    paragraph("These figures come from a test stand-in, not from hardware.", kBad, Font::Strong);
  for (const std::string& warning : validation.warnings) paragraph(warning, kWarning, Font::Small);
  draw_rows(validation);
  if (validation.unmodelled.empty()) return;
  paragraph("Not modelled: " + counted(std::ssize(validation.unmodelled), "measured counter"), kDim, Font::Small);
  const std::string names = joined(validation.unmodelled);
  hint(names.size() > 1500 ? names.substr(0, 1500) + "…" : names);
}

void draw_launch_list(const ValidationReport& report, int& selected) {
  heading("Launches");
  for (int index = 0; const Validation& launch : report.launches) {
    Box box;
    if (row_button(index, index == selected, box)) selected = index;
    const Verdict verdict = launch.ok() ? Verdict::Pass : Verdict::Fail;
    label(box.cut_right(px(50)), name_of(verdict), {verdict_color(verdict), Font::Small, Align::Right});
    label(box, launch.launch);
    ++index;
  }
  for (const std::string& name : report.unmeasured) paragraph(name + " has no measurement.", kDim, Font::Small);
  for (const std::string& reason : report.refused) paragraph(reason, kWarning, Font::Small);
  ImGui::Separator();
}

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

  const PlotPoint* pointed = nullptr;
  for (const PlotPoint& point : points) {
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
