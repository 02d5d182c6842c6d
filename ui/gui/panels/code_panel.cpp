#include "ui/gui/panels/code_panel.h"

#include <fmt/core.h>

#include "sim/analysis/short_names.h"
#include "ui/gui/panels/counter_table.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/widgets/keys.h"

namespace cdnasim::gui {
namespace {

constexpr int kPageRows = 20;
constexpr std::size_t kListedWaits = 6, kListedWorst = 24;

void draw_inline_stack(const Program& program, const SourceLocation& where) {
  if (where.calls < 0 || where.calls >= std::ssize(program.inline_stacks)) return;
  heading("Inlined calls", "innermost first");
  for (const InlineFrame& frame : program.inline_stacks[where.calls])
    fact(short_name(frame.function, 32), fmt::format("{}:{}", title_of(frame.path), frame.line), kAccent);
}

}  // namespace

void CodePanel::draw() {
  follow_keys();
  const auto details = in_pane("details", [&] { draw_details(); });
  const auto assembly = in_pane("assembly", [&] {
    if (choose_page("counters", {"Assembly", "Counters"}) == 1) return draw_counters(run(), workspace().baseline());
    draw_toolbar();
    assembly_.draw();
  });
  if (run().code.main_source < 0) return divide("code without source", Axis::SideBySide, 0.68F, assembly, details);
  const bool narrow = ImGui::GetContentRegionAvail().x < px(1100);
  // One division with two remembered places, so that the panes keep their scrolling when the room changes.
  float& fraction = workspace().preferences.number(narrow ? "narrow code" : "code", narrow ? 0.3F : 0.35F);
  split_panes(
      "code", Axis::SideBySide, fraction,
      [&] { divide("source", Axis::Stacked, 0.52F, in_pane("source", [&] { source_.draw(); }), details); }, assembly);
}

void CodePanel::follow_keys() {
  if (pressed(Key::Find)) workspace().page("counters") = 0;
  if (workspace().page("counters") != 0) return;
  if (const int rows = pressed(Key::Row) + kPageRows * pressed(Key::Page)) assembly_.step(rows);
  if (const int direction = pressed(Key::Hottest)) workspace().step_through(run().code.hottest, direction);
  if (const int direction = pressed(Key::FindNext)) find(direction, selection().instruction);
  if (const int direction = pressed(Key::MoveLine)) workspace().move_selected(direction);
  if (pressed(Key::Edit)) assembly_.begin_edit();
  if (pressed(Key::Duplicate)) workspace().duplicate_selected();
  if (pressed(Key::Erase)) workspace().erase_selected();
}

void CodePanel::find(int direction, InstructionIndex from) {
  const InstructionIndex found = find_instruction(run().program(), query_, from, direction);
  not_found_ = found == kNoInstruction && !trim(query_).empty();
  workspace().select(found);
}

void CodePanel::draw_toolbar() {
  ImGui::SameLine();
  if (pressed(Key::Find)) ImGui::SetKeyboardFocusHere();
  // While typing, the search starts at the selected instruction itself, so that a match stays put.
  if (text_field("search", query_, "Search", px(130)))
    find(1, selection().instruction - (selection().instruction != kNoInstruction));
  assembly_.highlight(query_);
  ImGui::SameLine(0, px(2));
  if (icon_button("previous match", Icon::Back, "Previous match (Shift+F3)")) find(-1, selection().instruction);
  ImGui::SameLine(0, px(2));
  if (icon_button("next match", Icon::Forward, "Next match (F3)")) find(1, selection().instruction);
  if (not_found_) {
    ImGui::SameLine();
    caption("no match", kWarning);
  }
  if (next_button("Worst line", "The instruction with the most cycles. H goes on to the next worst.") &&
      !run().code.hottest.empty())
    workspace().go_to(run().code.hottest.front());
  ImGui::BeginDisabled(!session().can_edit());
  if (next_button("Edit", "Edit the selected instruction and run again (Enter). Your file changes only when you save."))
    assembly_.begin_edit();
  for (const auto& [name, direction] : {std::pair("Move up", -1), {"Move down", 1}}) {
    if (next_button(name, "Alt+↑ and Alt+↓, or drag the instruction")) workspace().move_selected(direction);
  }
  ImGui::EndDisabled();
  wave_legend();
}

void CodePanel::draw_details() const {
  const InstructionIndex index = selection().instruction;
  if (index == kNoInstruction) return paragraph("Select an instruction.", kDim);
  for (int id = 0; const Finding& finding : run().findings) {
    if (finding.severity == Severity::Error && std::ranges::count(finding.instructions, index) > 0)
      finding_card(workspace(), finding, id++);
  }
  instruction_facts(run(), index);
  draw_inline_stack(run().program(), run().instruction(index).source);
  const std::vector<WaitEdge> waits = waits_of(result(), index);
  if (!waits.empty())
    heading(waits.front().wait == index ? "It waits for" : "It is waited for by", "cycles for each wave");
  for (std::size_t i = 0; i < std::min(waits.size(), kListedWaits); ++i) {
    const InstructionIndex other = waits[i].wait == index ? waits[i].producer : waits[i].wait;
    if (instruction_row(static_cast<int>(i), run(), other, compact(run().per_wave(waits[i].cycles))))
      workspace().go_to(other);
  }
  const RegisterSet vectors = vector_part(run().live[index]), scalars = scalar_part(run().live[index]);
  heading("Live registers", fmt::format("{} vector, {} scalar", vectors.count(), scalars.count()));
  paragraph(register_names(vectors | scalars), kDim, Font::SmallMono);
  if (result().instructions[index].executions > 0 && button("Show on the timeline")) workspace().zoom_to_selection();
  if (run().code.main_source >= 0) return;  // The source then leads to them.
  heading("Worst lines", "share of all wave cycles");
  const std::vector<InstructionIndex>& hottest = run().code.hottest;
  for (std::size_t i = 0; i < std::min(hottest.size(), kListedWorst); ++i) {
    const double part = share(result().instructions[hottest[i]].cycles.total(), run().code.cycles);
    if (instruction_row(static_cast<int>(kListedWaits + i), run(), hottest[i], fine_percent(part)))
      workspace().go_to(hottest[i]);
  }
}

}  // namespace cdnasim::gui
