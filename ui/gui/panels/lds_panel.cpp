#include "ui/gui/panels/lds_panel.h"

#include <fmt/core.h>

#include "ui/gui/panels/parts.h"
#include "ui/gui/state/figures.h"
#include "ui/gui/widgets/keys.h"
#include "ui/gui/widgets/time_axis.h"
#include "ui/gui/widgets/transcript.h"

namespace cdnasim::gui {
namespace {

enum Page : int { AccessPage, ScratchPage, LayoutPage };

/// The grid's part of a heatmap's line; the rest is left in `line` for the instruction.
Box cut_grid(Box& line) {
  return line.cut_right(std::round(std::min(line.width * 0.56F, std::max(line.width - px(310), line.width * 0.35F))));
}

void draw_bank_row(Box line, const Run& run, const BankRow& row) {
  const Box grid = cut_grid(line);
  const float deepest = std::ranges::max(row.depths);
  const Box ways = line.cut_right(px(row.misaligned ? 84 : run.code.conflicts.empty() ? 6 : 54)).inset(px(5), 0);
  if (row.misaligned || deepest > 1.01F)
    label(ways, row.misaligned ? "misaligned" : compact(deepest) + "-way", {kBad, Font::Small, Align::Right});
  instruction_label(line, run, row.instruction);
  if (row.banks == 0) label(grid, "addresses unknown", {kWarning, Font::Small, Align::Center});
  for (int bank = 0; bank < row.banks; ++bank) {
    const Box cell = grid.column(bank, run.lds.banks());
    fill_cell(cell, depth_color(row.depths[bank]));
    if (!ImGui::IsItemHovered() || !cell.contains(ImGui::GetMousePos())) continue;
    tooltip([&] {
      fact(fmt::format("Passes on bank {}", bank), compact(row.depths[bank]), row.depths[bank] > 1.01F ? kBad : kText);
      ImGui::Separator();
      instruction_facts(run, row.instruction);
    });
  }
}

Sheet bank_sheet(const Run& run) {
  Sheet sheet{.rows = {{"Line", "Instruction"}}};
  for (int bank = 0; bank < run.lds.banks(); ++bank) sheet.rows[0].push_back(fmt::format("Passes on bank {}", bank));
  for (const BankRow& row : run.lds.rows()) {
    const Instruction& instruction = run.instruction(row.instruction);
    sheet.rows.push_back({std::to_string(instruction.line), instruction.text});
    for (int bank = 0; bank < run.lds.banks(); ++bank)
      sheet.rows.back().push_back(bank < row.banks ? exact(row.depths[bank]) : "");
  }
  return sheet;
}

}  // namespace

void LdsPanel::draw() {
  follow_selection();
  if (std::exchange(workspace().wants_layout, false)) workspace().page("lds") = LayoutPage;
  const auto heatmap = in_pane("heatmap", [&] {
    heading("Instructions against banks", "passes that each bank needs, in the worst execution");
    if (run().lds.rows().empty())
      return paragraph("This kernel does not use LDS. The scratch pad shows any access that you describe.", kDim);
    depth_legend();
    offer_table("Banks", [&] { return bank_sheet(run()); });
    draw_heatmap(run(), "bank row");
  });
  const auto detail = in_pane("detail", [&] {
    const int page = choose_page("lds", {"Selected access", "Scratch pad", "Fix the layout"});
    const bool has_addresses = std::ranges::any_of(run().lds.rows(), &BankRow::banks);
    if (page == AccessPage && has_addresses) return draw_access();
    if (page == AccessPage) paragraph("No LDS address is known, so here is an access to try.", kDim);
    if (page == AccessPage && !run().lds.rows().empty() && button("Supply the addresses…", "In the launch editor (L)"))
      workspace().wants_launch_form = true;
    page == LayoutPage ? layouts_.draw() : scratch_pad_.draw();
  });
  const bool has_more = !run().lds.over_time().empty() || shown_baseline() != nullptr;
  const Draw lower = has_more ? in_pane("over time", [&] { draw_lower_pane(); }) : nullptr;
  divide("lds", Axis::SideBySide, 0.5F, [&] { divide("lds heatmaps", Axis::Stacked, 0.5F, heatmap, lower); }, detail);
}

const Run* LdsPanel::shown_baseline() const {
  const Run* baseline = workspace().chosen_baseline();
  return baseline != nullptr && !baseline->lds.rows().empty() ? baseline : nullptr;
}

// This view is about LDS instructions, so another selection moves on to the nearest one.
void LdsPanel::follow_selection() {
  const std::vector<BankRow>& rows = run().lds.rows();
  if (rows.empty()) return;
  const auto found = std::ranges::lower_bound(rows, selection().instruction, {}, &BankRow::instruction);
  const auto row = std::clamp<std::int64_t>(found - rows.begin() + pressed(Key::Row), 0, std::ssize(rows) - 1);
  if (rows[row].instruction != selection().instruction) workspace().select(rows[row].instruction);
}

void LdsPanel::draw_lower_pane() {
  const Run* baseline = shown_baseline();
  if (baseline == nullptr || choose_page("lds over time", {"Baseline", "Banks over time"}) == 1)
    return draw_over_time();
  const auto lost = [](const Run& of) {
    const std::vector<Figure> figures = figures_of(of);
    return std::ranges::find(figures, "lds", &Figure::kind)->value;
  };
  heading("Baseline", workspace().name_of_baseline(*baseline));
  if (!run().preview) fact("LDS cycles lost, then and now", lost(*baseline) + " → " + lost(run()));
  offer_table("Banks of the baseline", [&] { return bank_sheet(*baseline); });
  draw_heatmap(*baseline, "baseline row");
}

void LdsPanel::draw_heatmap(const Run& shown, const char* name) {
  const std::vector<BankRow>& rows = shown.lds.rows();
  const bool own = &shown == &run();
  const LineDifference* twin =
      selection().instruction == kNoInstruction ? nullptr : workspace().difference_of(selection().instruction);
  const InstructionIndex selected = own ? selection().instruction : twin != nullptr ? twin->a : kNoInstruction;
  Box ruler = reserve(ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize, px(14));
  draw_bank_ruler(cut_grid(ruler), shown.lds.banks());
  label(ruler.inset(px(10), 0), "bank", {kDim, Font::Small, Align::Right});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  if (ImGui::BeginChild(name, {}, false, ImGuiWindowFlags_AlwaysVerticalScrollbar)) {
    const float height =
        std::clamp(std::floor(ImGui::GetWindowHeight() / static_cast<float>(rows.size() + 1)), px(16), px(44));
    visible_rows(rows.size(), height, [&](int i) {
      Box line;
      if (row_button(i, rows[i].instruction == selected, line, height)) {
        const auto& lines = workspace().comparison().lines;
        const auto match = std::ranges::find(lines, rows[i].instruction, &LineDifference::a);
        workspace().select(own ? rows[i].instruction : match != lines.end() ? match->b : kNoInstruction);
      }
      landmark(fmt::format("{} {}", name, i), line);
      draw_bank_row(line, shown, rows[i]);
    });
    const std::pair wanted{shown.id, selected};
    if (std::exchange(revealed_[own], wanted) != wanted && selected != kNoInstruction)
      scroll_to_row(std::ranges::lower_bound(rows, selected, {}, &BankRow::instruction) - rows.begin(), height);
    keep_scroll(name);
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
}

void LdsPanel::draw_over_time() const {
  const LdsProfile& lds = run().lds;
  const char* part = result().recording.truncated ? "the first " : "";
  heading("Banks over time",
          fmt::format("{}cycles on {}; click to see an access", part, cu_name(workspace().timeline().cu())));
  if (lds.over_time().empty()) return paragraph("No LDS address was recorded.", kDim);
  Box grid = canvas("banks over time", 0, 0);
  Box names = grid.cut_left(px(50));
  const Box ruler = grid.cut_bottom(px(18));
  names.cut_bottom(px(18));
  const TimeAxis axis{grid, lds.span()};
  axis.draw_ruler(ruler);
  fill(grid, depth_color(0));
  for (int bank = 0; bank < lds.banks(); ++bank) {
    const Box row = grid.row(bank, lds.banks());
    if (bank % (lds.banks() / 4) == 0)
      label({names.x, row.y - px(2), names.width, px(14)}, fmt::format("bank {}", bank), {kDim, Font::Small});
    for (int first = 0, end = 1; end <= LdsProfile::kMoments; ++end) {
      const float depth = lds.over_time()[first][bank];
      if (end < LdsProfile::kMoments && lds.over_time()[end][bank] == depth) continue;
      if (depth > 0)
        fill(row.columns(share(first, LdsProfile::kMoments), share(end, LdsProfile::kMoments)), depth_color(depth));
      first = end;
    }
  }
  axis.draw_cursor(static_cast<double>(selection().cursor), kText);
  if (ImGui::IsItemActive() && grid.contains(ImGui::GetMousePos())) {
    const auto cycle = static_cast<Cycle>(axis.cycle_at(ImGui::GetMousePos().x));
    const auto tolerance = static_cast<Cycle>(lds.span().length() / LdsProfile::kMoments) + 1;
    selection() = at_lds_access(workspace().timeline(), lds, run().timing, cycle, tolerance);
  }
}

void LdsPanel::draw_access() {
  const InstructionIndex index = selection().instruction;
  const Event* event = workspace().event();
  const LdsAccess* access = run().lds_access(index, event);
  Box title = reserve(0, line_height());
  title.cut_right(label(title, run().program().source_of(index), {kAccent, Font::Small, Align::Right}) + px(8));
  instruction_label(title, run(), index, Font::Mono);
  if (access == nullptr) return paragraph("Its addresses are not known, so neither are its conflicts.", kWarning);

  const bool recorded = event != nullptr && event->link != kNoLink;
  for (const auto& [name, icon, direction] :
       {std::tuple("earlier access", Icon::Back, -1), {"later access", Icon::Forward, 1}}) {
    ImGui::BeginDisabled(!recorded);
    if (icon_button(name, icon, "Another execution by this wave, or else by the next wave")) {
      Selection next = stepped(workspace().timeline(), selection(), Stride::Iteration, direction);
      if (next == selection() || next.instruction != index)
        next = stepped(workspace().timeline(), selection(), Stride::Wave, direction);
      selection() = at_instruction(workspace().timeline(), next, index);
    }
    ImGui::EndDisabled();
    ImGui::SameLine(0, direction < 0 ? px(2) : -1);
  }
  caption(recorded ? fmt::format("As run by {} at cycle {}", wave_name(result().recording.waves[selection().wave]),
                                 with_commas(event->issue()))
                   : "Its worst execution; the recording holds none");
  picture_.draw(explain_lds(*run().machine, run().timing[index].lds, *access), *access);
}

}  // namespace cdnasim::gui
