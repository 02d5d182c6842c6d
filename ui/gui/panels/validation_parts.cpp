#include "ui/gui/panels/validation_parts.h"

#include <cmath>

#include <fmt/core.h>

#include "sim/report/phrases.h"
#include "ui/gui/logic/words.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {
namespace {

constexpr float kCellWidth = 80;
constexpr std::size_t kRowsInSight = 12;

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

void draw_launch_row(const Validation& launch, int index, int& selected) {
  Box box;
  if (row_button(index, index == selected, box)) selected = index;
  const Verdict verdict = launch.ok() ? Verdict::Pass : Verdict::Fail;
  label(box.cut_right(px(50)), name_of(verdict), {verdict_color(verdict), Font::Small, Align::Right});
  if (const ValidationRow* time = launch.row("time_us"); time != nullptr && !launch.calls.empty()) {
    for (const std::string& cell : {change_text(time->measured, time->predicted), number_text(time->measured),
                                    number_text(time->predicted), with_commas(std::ssize(launch.calls))})
      label(box.cut_right(px(kCellWidth)), cell, {kText, Font::Small, Align::Right});
  }
  label(box, launch.launch);
}

void draw_program_heading(const ValidationReport& report) {
  if (const ValidationRow total = report.total_time(); total.samples > 0) {
    fact(counted(total.samples, "call") + " together",
         fmt::format("predicted {}, measured {}: {}", microseconds(total.predicted), microseconds(total.measured),
                     change_text(total.measured, total.predicted)));
  }
  Box box = reserve(0, px(16));
  box.cut_right(px(50));
  for (const char* title : {"error", "measured", "predicted", "calls"})
    label(box.cut_right(px(kCellWidth)), title, {kDim, Font::Small, Align::Right});
}

}  // namespace

Color verdict_color(Verdict verdict) {
  return verdict == Verdict::Pass ? kGood : verdict == Verdict::Fail ? kBad : kFaint;
}

std::string number_text(double value) {
  return value == std::round(value) || value >= 1000 ? rounded(value) : decimals(value, 2);
}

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
  if (report.program) draw_program_heading(report);
  const auto rows = [&] {
    visible_rows(report.launches.size(), 0,
                 [&](int index) { draw_launch_row(report.launches[index], index, selected); });
  };
  if (report.launches.size() > kRowsInSight) {
    pane("launches", rows, {0, kRowsInSight * line_height()});
  } else {
    rows();
  }
  for (const std::string& name : report.unsimulated) paragraph(name + " was not simulated.", kDim, Font::Small);
  for (const std::string& name : report.unmeasured) paragraph(name + " has no measurement.", kDim, Font::Small);
  for (const std::string& reason : report.refused) paragraph(reason, kWarning, Font::Small);
  ImGui::Separator();
}

}  // namespace cdnasim::gui
