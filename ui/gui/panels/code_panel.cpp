#include "ui/gui/panels/code_panel.h"

#include <fmt/core.h>

#include "ui/gui/panels/counter_table.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/widgets/keys.h"
#include "ui/gui/widgets/transcript.h"

namespace cdnasim::gui {
namespace {

constexpr int kPageRows = 20;
constexpr std::size_t kListedWaits = 6;

std::string without_tabs(std::string_view text) {
  std::string spaced;
  for (const char letter : text) spaced.append(letter == '\t' ? 4 : 1, letter == '\t' ? ' ' : letter);
  return spaced;
}

Sheet source_sheet(const Run& run, const SourceProfile& source) {
  Sheet sheet{.rows = {{"Line", "Text", "Runs (all waves)", "Share (of all cycles)", "Conflict (cycles)"}}};
  for (const SourceLine& line : source.lines) {
    sheet.rows.push_back({std::to_string(sheet.rows.size()), std::string(line.text), exact(line.executions),
                          exact(share(line.cycles, run.code.cycles)), exact(line.conflict_cycles)});
  }
  return sheet;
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
  const int file = shown_file();
  if (file < 0) return divide("code without source", Axis::SideBySide, 0.68F, assembly, details);
  const bool narrow = ImGui::GetContentRegionAvail().x < px(1100);
  // One division with two remembered places, so that the panes keep their scrolling when the room changes.
  float& fraction = workspace().preferences.number(narrow ? "narrow code" : "code", narrow ? 0.3F : 0.38F);
  split_panes(
      "code", Axis::SideBySide, fraction,
      [&] { divide("source", Axis::Stacked, 0.52F, in_pane("source", [&] { draw_source(file); }), details); },
      assembly);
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

int CodePanel::shown_file() const {
  const int file =
      selection().instruction == kNoInstruction ? -1 : run().instruction(selection().instruction).source.file;
  const bool found = file >= 0 && file < std::ssize(run().code.sources) && !run().code.sources[file].lines.empty();
  return found ? file : run().code.main_source;
}

void CodePanel::draw_source(int file) {
  const SourceProfile& source = run().code.sources[file];
  heading(title_of(run().program().source_files[file].path),
          fine_percent(share(source.cycles, run().code.cycles)) +
              (run().measured ? " of all predicted cycles" : " of all wave cycles"));
  offer_table("Source", [&] { return source_sheet(run(), source); });
  const SourceLocation where =
      selection().instruction == kNoInstruction ? SourceLocation{} : run().instruction(selection().instruction).source;
  const int selected = where.file == file ? where.line : 0;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), 0});
  if (ImGui::BeginChild("lines")) {
    visible_rows(source.lines.size(), line_height(),
                 [&](int row) { draw_source_line(source, row + 1, row + 1 == selected); });
    if (const std::tuple wanted{run().id, file, selected}; selected > 0 && wanted != revealed_) {
      scroll_to_row(selected - 1, line_height());
      revealed_ = wanted;
    }
    keep_scroll("source scroll");
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
}

void CodePanel::draw_source_line(const SourceProfile& source, int number, bool selected) const {
  const SourceLine& line = source.lines[number - 1];
  const std::string text = without_tabs(line.text);
  Box box;
  if (row_button(number, selected, box, line_height())) workspace().go_to(line.hottest);
  if (ImGui::IsItemHovered() && (line.executions > 0 || text_width(text, Font::SmallMono) > box.width - px(120))) {
    tooltip([&] {
      paragraph(trim(text), kText, Font::SmallMono);
      if (line.executions == 0) return;
      fact("Executions", with_commas(line.executions));
      fact("Cycles for each wave", compact(run().per_wave(line.cycles)));
      if (line.conflict_cycles > 0) fact("LDS cycles lost", with_commas(line.conflict_cycles), kBad);
    });
  }
  label(box.cut_left(px(28)), std::to_string(number), {kFaint, Font::SmallMono, Align::Right});
  const Box share_box = box.cut_left(px(46)), bar = box.cut_left(px(48)).inset(px(6), px(4));
  if (line.cycles > 0)
    label(share_box, fine_percent(share(line.cycles, run().code.cycles)), {kDim, Font::Small, Align::Right});
  stacked_bar(bar, line.mix, static_cast<double>(source.hottest_line_cycles));
  box.cut_right(px(4));
  if (line.conflict_cycles > 0) box.cut_right(label(box, "conflict", {kBad, Font::Small, Align::Right}) + px(6));
  label(box, text, {line.executions > 0 ? kText : kDim, Font::SmallMono});
}

void CodePanel::draw_details() const {
  const InstructionIndex index = selection().instruction;
  if (index == kNoInstruction) return paragraph("Select an instruction.", kDim);
  for (int id = 0; const Finding& finding : run().findings) {
    if (finding.severity == Severity::Error && std::ranges::count(finding.instructions, index) > 0)
      finding_card(workspace(), finding, id++);
  }
  instruction_facts(run(), index);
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
}

}  // namespace cdnasim::gui
