#include "ui/gui/panels/lds_panel.h"

#include <fmt/core.h>

#include "ui/gui/panels/assembly_table.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/state/figures.h"
#include "ui/gui/widgets/keys.h"
#include "ui/gui/widgets/time_axis.h"

namespace cdnasim::gui {
namespace {

enum Page : int { AccessPage, ScratchPage, LayoutPage };

/// The grid's part of a heatmap's line; the rest is left in `line` for the instruction.
Box cut_grid(Box& line) { return line.cut_right(std::round(line.width * 0.56F)); }

void draw_bank_row(Box line, const Run& run, const BankRow& row) {
  const Box grid = cut_grid(line);
  const float deepest = std::ranges::max(row.depths);
  const Box ways = line.cut_right(px(row.misaligned ? 84 : 54)).inset(px(5), 0);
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

void draw_proposal(const LayoutProposal& proposal, const LayoutAdvice& advice) {
  if (advice.arrays.size() > 1)
    paragraph(fmt::format("For bytes {} to {}:", proposal.range.begin, proposal.range.end), kDim);
  copyable(proposal.address());
  if (!proposal.triton.empty()) copyable(proposal.triton);
  const LayoutProposal::OnGpu& gpu = proposal.gpus.front();
  fact("Conflict cycles",
       fmt::format("{} → {}", with_commas(proposal.conflict_cycles_now), with_commas(proposal.conflict_cycles)), kGood);
  fact("LDS", fmt::format("{} → {}", byte_size(advice.lds_bytes), byte_size(proposal.lds_bytes)));
  if (gpu.waves_per_simd) fact("Waves per SIMD", std::to_string(*gpu.waves_per_simd));
  const std::optional<LaunchTime>& now = advice.gpus.front().time;
  if (!now || !gpu.time) return;
  const TimeChange change = time_change(*now, *gpu.time);
  fact("Now", time_text(*now));
  fact("With this layout", time_text(*gpu.time));
  paragraph("The launch is " + change.text() + ".", color_of(change.verdict), Font::Strong);
}

}  // namespace

void LdsPanel::draw() {
  follow_selection();
  if (std::exchange(workspace().wants_layout, false)) page_ = LayoutPage;
  const auto heatmap = in_pane("heatmap", [&] {
    heading("Instructions against banks", "passes that each bank needs, in the worst execution");
    if (run().lds.rows().empty())
      return paragraph("This kernel does not use LDS. The scratch pad shows any access that you describe.", kDim);
    depth_legend();
    draw_heatmap(run().lds.rows(), "bank row");
  });
  const auto detail = in_pane("detail", [&] {
    choice(page_, {"Selected access", "Scratch pad", "Fix the layout"});
    if (page_ == ScratchPage) return scratch_pad_.draw();
    page_ == LayoutPage ? draw_advice() : draw_access();
  });
  divide(
      "lds", Axis::SideBySide, 0.47F,
      [&] { divide("lds heatmaps", Axis::Stacked, 0.5F, heatmap, in_pane("over time", [&] { draw_over_time(); })); },
      detail);
}

// This view is about LDS instructions, so another selection moves on to the nearest one.
void LdsPanel::follow_selection() {
  const std::vector<BankRow>& rows = run().lds.rows();
  if (rows.empty()) return;
  const auto found = std::ranges::lower_bound(rows, selection().instruction, {}, &BankRow::instruction);
  const auto row = std::clamp<std::int64_t>(found - rows.begin() + pressed(Key::Row), 0, std::ssize(rows) - 1);
  if (rows[row].instruction != selection().instruction) workspace().select(rows[row].instruction);
}

void LdsPanel::draw_heatmap(const std::vector<BankRow>& rows, const char* name) {
  Box ruler = reserve(ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize, px(14));
  draw_bank_ruler(cut_grid(ruler), run().lds.banks());
  label(ruler.inset(px(10), 0), "bank", {kDim, Font::Small, Align::Right});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  if (ImGui::BeginChild(name, {}, false, ImGuiWindowFlags_AlwaysVerticalScrollbar)) {
    const float height =
        std::clamp(std::floor(ImGui::GetWindowHeight() / static_cast<float>(rows.size() + 1)), px(16), px(44));
    visible_rows(rows.size(), height, [&](int i) {
      Box line;
      if (row_button(i, rows[i].instruction == selection().instruction, line, height))
        workspace().select(rows[i].instruction);
      landmark(fmt::format("{} {}", name, i), line);
      draw_bank_row(line, run(), rows[i]);
    });
    if (const std::pair wanted{run().id, selection().instruction}; std::exchange(revealed_, wanted) != wanted) {
      scroll_to_row(std::ranges::lower_bound(rows, wanted.second, {}, &BankRow::instruction) - rows.begin(), height);
    }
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
  if (run().lds.rows().empty()) return paragraph("There is no LDS instruction to show.", kDim);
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

LdsPanel::Advice LdsPanel::advise(const Run& run, EngineOptions engine, const Worker::Context& context) {
  context.stage("Searching for a layout");
  engine.progress = context.progress();
  Advice advice{advise_layout({*run.job}, {.engine = engine})};
  for (BankRow row : run.lds.rows()) {
    const LdsAccess* access = run.lds_access(row.instruction, nullptr);
    if (access != nullptr &&
        addresses_memory(run.instruction(row.instruction).mnemonic, run.timing[row.instruction].lds)) {
      row.show(explain_lds(*run.machine, run.timing[row.instruction].lds, advice.layout.rearranged(*access)));
    }
    advice.rows.push_back(row);
  }
  return advice;
}

void LdsPanel::draw_advice() {
  if (run().code.conflicts.empty()) return paragraph("No conflict is known, so there is nothing to fix.", kDim);
  if (!run().job) return paragraph("The search runs the kernel: open its launch file in place of the trace.", kDim);
  advice_.want(run().id, [run = workspace().shared_run(), engine = session().options().engine](
                             const Worker::Context& context) { return advise(*run, engine, context); });
  const Advice* advice = awaited(advice_, "Searching paddings and swizzles…");
  if (advice == nullptr) return;
  const LayoutAdvice& layout = advice->layout;
  const bool clean = layout.lost_cycles_left == 0;
  paragraph(clean ? "Found a layout without conflicts" : "No layout tried is free of conflicts; this is the best",
            clean ? kGood : kWarning, Font::Strong);
  paragraph("In every read and write, replace the byte address, offset, with:", kDim);
  for (int id = 0; const LayoutProposal& proposal : layout.proposals) {
    if (!proposal.chosen || (proposal.map.is_identity() && proposal.new_begin == proposal.range.begin)) continue;
    card(id++, kGood, [&] { draw_proposal(proposal, layout); });
  }
  for (const std::string& assumption : layout.assumptions) paragraph(assumption, kDim, Font::Small);
  heading("The heatmap afterwards", "each instruction's worst access, rearranged");
  draw_heatmap(advice->rows, "rearranged row");
}

}  // namespace cdnasim::gui
