#include "ui/gui/panels/assembly_table.h"

#include <fmt/core.h>

#include "ui/gui/panels/parts.h"
#include "ui/gui/state/figures.h"

namespace cdnasim::gui {
namespace {

constexpr const char* kPayload = "instruction";
constexpr std::size_t kMostArrows = 6;

struct Column {
  const char* title;
  float width;  // 0 takes what is left.
  const char* meaning;
  float least_room = 0;  // In a narrower table it gives way to the instruction.
};

constexpr std::array<Column, 8> kColumns{{
    {"##marks", 34, "Loops; arrows from the selected wait to what it waits for, and between the ends of a race"},
    {"Line", 32, "In the assembly"},
    {"Instruction", 0, "Double-click to edit; drag to move"},
    {"Runs", 44, "Executions, by all waves", 680},
    {"Cycles", 44, "For each execution, from its first attempt to the next instruction's", 600},
    {"Share, by cause", 116, "Of all the cycles of all waves"},
    {"Conflict", 48, "LDS cycles lost to bank conflicts and misalignment, for each execution"},
    {"Change", 48, "From the baseline, in cycles for each wave"},
}};

Box cell() { return ImGui::TableNextColumn() ? reserve(0, line_height()) : Box{}; }

void figure(const Box& box, std::string_view text, Color color = kText) {
  label(box, text, {color, Font::Small, Align::Right});
}

}  // namespace

void scroll_to_row(std::size_t row, float row_height) {
  const float top = static_cast<float>(row) * row_height, room = ImGui::GetWindowHeight() - 2.5F * row_height;
  const float above = ImGui::GetScrollY() - top, below = top - ImGui::GetScrollY() - room;
  if (std::max(above, below) > 2 * row_height) {
    ImGui::SetScrollY(std::max(top - std::floor(room / 2 / row_height) * row_height, 0.0F));
  } else if (std::max(above, below) > 0) {
    ImGui::SetScrollY(above > 0 ? top : top - room);
  }
}

void AssemblyTable::begin_edit() {
  if (!session().can_edit() || selection().instruction == kNoInstruction) return;
  editing_ = selection().instruction;
  edit_text_ = workspace().selected_line();
  edit_starts_ = true;
  revealed_ = {};
}

void AssemblyTable::draw() {
  constexpr ImGuiTableFlags kFlags =
      ImGuiTableFlags_ScrollY | ImGuiTableFlags_Resizable | ImGuiTableFlags_NoBordersInBody | ImGuiTableFlags_PadOuterX;
  const float width = ImGui::GetContentRegionAvail().x;
  ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(5), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), 0});
  if (ImGui::BeginTable("assembly", kColumns.size(), kFlags)) {
    draw_header(width);
    reveal_selection();
    bool gutter_drawn = false;
    visible_rows(run().program().instructions.size(), line_height(), [&](int index) {
      ImGui::TableNextRow(0, line_height());
      ImGui::TableNextColumn();
      const ImVec2 corner = ImGui::GetCursorScreenPos();
      const float top = corner.y - static_cast<float>(index) * line_height();
      if (!std::exchange(gutter_drawn, true))
        draw_gutter({corner.x, top, ImGui::GetContentRegionAvail().x, line_height()});
      draw_row(index);
    });
    ImGui::EndTable();
  }
  ImGui::PopStyleVar(2);
}

void AssemblyTable::draw_header(float width) const {
  const bool compares = workspace().chosen_baseline() != nullptr;
  for (const Column& column : kColumns) {
    const bool hidden =
        width < px(column.least_room + (compares ? 60 : 0)) || (&column == &kColumns.back() && !compares);
    const ImGuiTableColumnFlags sizing =
        column.width > 0 ? ImGuiTableColumnFlags_WidthFixed : ImGuiTableColumnFlags_WidthStretch;
    ImGui::TableSetupColumn(
        column.title,
        sizing | (hidden && column.width > 0 && column.title[0] != '#' ? ImGuiTableColumnFlags_Disabled : 0),
        px(column.width));
  }
  ImGui::TableSetupScrollFreeze(0, 1);
  ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
  for (const Column& column : kColumns) {
    const Box box = cell();
    if (box.width == 0) continue;
    const bool numbers = column.width > 0 && column.width < 100;
    if (column.title[0] != '#') label(box, column.title, {kDim, Font::Small, numbers ? Align::Right : Align::Left});
    hint(column.meaning);
  }
}

void AssemblyTable::reveal_selection() {
  const std::pair wanted{run().id, selection().instruction};
  if (editing_ != selection().instruction) editing_ = kNoInstruction;
  if (wanted == revealed_ || selection().instruction == kNoInstruction) return;
  scroll_to_row(selection().instruction, line_height());
  revealed_ = wanted;
}

void AssemblyTable::draw_row(InstructionIndex index) {
  ImGui::PushID(static_cast<int>(index));
  const Instruction& instruction = run().instruction(index);
  const bool selected = index == selection().instruction;
  ImGui::Selectable("##row", selected, ImGuiSelectableFlags_SpanAllColumns | ImGuiSelectableFlags_AllowItemOverlap,
                    {0, line_height()});
  if (selected) landmark("selected instruction", last_item());
  take_mouse(index);

  const SourceLocation chosen =
      selection().instruction == kNoInstruction ? SourceLocation{} : run().instruction(selection().instruction).source;
  if (chosen.line > 0 && chosen.line == instruction.source.line && chosen.file == instruction.source.file) {
    ImGui::TableSetBgColor(ImGuiTableBgTarget_RowBg0, faded(kAccent, 0.06F));
  }
  const auto involves = [&](const Finding& finding) {
    return finding.severity == Severity::Error && std::ranges::count(finding.instructions, index) > 0;
  };
  const bool faulty = std::ranges::any_of(run().findings, involves);
  if (faulty) ImGui::TableSetBgColor(ImGuiTableBgTarget_RowBg1, faded(kBad, 0.16F));
  label(cell(), std::to_string(instruction.line), {faulty ? kBad : kFaint, Font::SmallMono, Align::Right});
  draw_text(index);
  draw_figures(index);
  ImGui::PopID();
}

void AssemblyTable::take_mouse(InstructionIndex index) {
  if (ImGui::IsItemClicked() && editing_ != index) workspace().select(index);
  if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && editing_ != index) begin_edit();
  if (!session().can_edit()) return;
  if (ImGui::BeginDragDropSource()) {
    ImGui::SetDragDropPayload(kPayload, nullptr, 0);
    caption(run().instruction(index).text, kText, Font::Mono);
    ImGui::EndDragDropSource();
  }
  if (ImGui::BeginDragDropTarget()) {
    if (ImGui::AcceptDragDropPayload(kPayload) != nullptr) workspace().move_selected_to(index);
    ImGui::EndDragDropTarget();
  }
}

void AssemblyTable::draw_text(InstructionIndex index) {
  if (index == editing_) {
    ImGui::TableNextColumn();
    if (edit_starts_) ImGui::SetKeyboardFocusHere();
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, (line_height() - font_of(Font::Mono)->FontSize) / 2});
    if (text_field("edit", edit_text_, "empty deletes it", 0, true)) workspace().replace_selected(edit_text_);
    ImGui::PopStyleVar();
    if (ImGui::IsItemDeactivated()) editing_ = kNoInstruction;
    edit_starts_ = false;
    return;
  }
  Box box = cell();
  const Instruction& instruction = run().instruction(index);
  if (!query_.empty() && contains(lower_case(instruction.text), query_))
    fill(box.inset(0, px(1)), faded(kWarning, 0.22F), px(3));
  for (const Loop& loop : result().loops) {
    if (loop.last != index || box.width < px(340)) continue;
    const std::string turn = fmt::format("{}: {} cycles a turn", run().schedule ? "in this launch" : "loop",
                                         compact(cycles_a_turn(run(), loop)));
    box.cut_right(label(box, turn, {kGood, Font::Small, Align::Right}) + px(8));
  }
  const bool branches = instruction.branch_target < run().program().instructions.size();
  const std::string text =
      branches ? fmt::format("{} → line {}", instruction.mnemonic, run().instruction(instruction.branch_target).line)
               : instruction.text;
  assembly_label(box, text, run().timing[index].unit, Font::Mono, result().instructions[index].executions == 0);
}

void AssemblyTable::draw_figures(InstructionIndex index) const {
  const InstructionStats& stats = result().instructions[index];
  if (stats.executions == 0) return;
  figure(cell(), compact(stats.executions), kDim);
  figure(cell(), compact(share(stats.cycles.total(), stats.executions)));

  Box box = cell();
  if (ImGui::IsMouseHoveringRect(box.min(), box.max()) && ImGui::IsWindowHovered())
    tooltip([&] { instruction_facts(run(), index); });
  const double part = share(stats.cycles.total(), run().code.cycles);
  figure(box.cut_left(px(42)), fine_percent(part), part >= 0.01 ? kText : kFaint);
  box.cut_left(px(6));
  const Cycle hottest = result().instructions[run().code.hottest.front()].cycles.total();
  stacked_bar(box.inset(0, px(4)), mix_of(stats.cycles, run().timing[index].unit), static_cast<double>(hottest));

  const Box conflict = cell();
  if (const Cycle lost = stats.lds_conflict_cycles + stats.lds_unaligned_cycles; lost > 0) {
    figure(conflict, "+" + compact(share(lost, stats.executions)), kBad);
  } else if (run().timing[index].unit == Unit::Lds) {
    figure(conflict, run().lds_access(index, nullptr) == nullptr || stats.unknown_addresses > 0 ? "?" : "0", kFaint);
  }
  const LineDifference* difference = workspace().difference_of(index);
  if (difference == nullptr) return;
  const CyclePair& cycles = difference->cycles;
  if (std::abs(cycles.change()) >= 0.5)
    figure(cell(), signed_text(cycles.change()), change_color(workspace(), cycles.a, cycles.b));
  if (difference->change != LineChange::Same) ImGui::TableSetBgColor(ImGuiTableBgTarget_CellBg, faded(kGood, 0.25F), 1);
}

void AssemblyTable::draw_gutter(const Box& first_row) const {
  // Ends far off the screen are pulled in, so that a curve keeps its shape where it can be seen.
  const float top = ImGui::GetWindowPos().y - px(200), bottom = top + ImGui::GetWindowHeight() + px(400);
  const auto y_of = [&](InstructionIndex index) {
    return std::clamp(first_row.center().y + static_cast<float>(index) * first_row.height, top, bottom);
  };
  for (std::size_t i = 0; i < result().loops.size(); ++i) {
    const float x = first_row.x + px(2) + px(5) * static_cast<float>(std::min(run().code.loop_depths[i], 3));
    const float from = y_of(result().loops[i].first), to = y_of(result().loops[i].last);
    const Color color = i == 0 ? kGood : kFaint;
    fill({x, from, px(2), to - from}, color);
    for (const float y : {from, to}) fill({x, y - px(1), px(8), px(2)}, color);
  }
  const auto connect = [&](InstructionIndex from, InstructionIndex to, std::size_t rank, Color color) {
    const float reach = first_row.width * (0.45F + 0.08F * static_cast<float>(rank));
    arrow({first_row.right(), y_of(from)}, {first_row.right(), y_of(to)}, {-reach, 0}, color);
  };
  const std::vector<WaitEdge> waits = waits_of(result(), selection().instruction);
  for (std::size_t i = 0; i < std::min(waits.size(), kMostArrows); ++i) {
    connect(waits[i].wait, waits[i].producer, i, color_of(activity_of(run().timing[waits[i].producer].unit)));
  }
  for (const Finding& finding : run().findings) {
    if (finding.severity != Severity::Error || finding.instructions.size() < 2) continue;
    connect(finding.instructions[1], finding.instructions[0], kMostArrows, kBad);
  }
}

}  // namespace cdnasim::gui
