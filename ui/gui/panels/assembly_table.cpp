#include "ui/gui/panels/assembly_table.h"

#include <numeric>

#include <fmt/core.h>

#include "sim/support/ranking.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/state/figures.h"
#include "ui/gui/widgets/data_table.h"
#include "ui/gui/widgets/transcript.h"

namespace cdnasim::gui {
namespace {

constexpr const char* kPayload = "instruction";
constexpr std::size_t kMostArrows = 6;

Box cell() { return ImGui::TableNextColumn() ? reserve(0, line_height()) : Box{}; }

void figure(const Box& box, std::string_view text, Color color = kText) {
  label(box, text, {color, Font::Small, Align::Right});
}

}  // namespace

void AssemblyTable::sort() {
  if (std::abs(std::int64_t{sorted_by()}) >= kCodeColumns) sorted_by() = 0;
  const std::tuple wanted{run().id, workspace().chosen_baseline(), sorted_by()};
  if (std::exchange(sorted_for_, wanted) == wanted) return;
  order_.resize(run().program().instructions.size());
  std::iota(order_.begin(), order_.end(), 0);
  if (sorted_by() != 0) {
    rank_by(order_, [&](InstructionIndex index) {
      const auto value = figure_of(static_cast<CodeColumn>(std::abs(sorted_by())), workspace(), index);
      return value && sorted_by() < 0 ? std::optional(-*value) : value;
    });
  }
  longest_ = 0;
  for (const Instruction& one : run().program().instructions) longest_ = std::max(longest_, one.text.size());
  row_of_.resize(order_.size());
  for (std::size_t row = 0; row < order_.size(); ++row) row_of_[order_[row]] = row;
}

void AssemblyTable::step(int rows) {
  sort();
  const auto from =
      static_cast<std::int64_t>(selection().instruction == kNoInstruction ? 0 : row_of_[selection().instruction]);
  workspace().select(order_[std::clamp<std::int64_t>(from + rows, 0, std::ssize(order_) - 1)]);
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
  sort();
  font_ = width < px(480) + static_cast<float>(longest_) * text_width("0", Font::Mono) ? Font::SmallMono : Font::Mono;
  offer_table("Assembly", [&] { return assembly_sheet(workspace(), order_); });
  ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(5), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), 0});
  if (ImGui::BeginTable("assembly", kCodeColumns, kFlags)) {
    draw_header(width);
    keep_scroll("assembly scroll");
    bool gutter_drawn = sorted_by() != 0;
    visible_rows(order_.size(), line_height(), [&](int row) {
      ImGui::TableNextRow(0, line_height());
      ImGui::TableNextColumn();
      const ImVec2 corner = ImGui::GetCursorScreenPos();
      const float top = corner.y - static_cast<float>(row) * line_height();
      if (!std::exchange(gutter_drawn, true))
        draw_gutter({corner.x, top, ImGui::GetContentRegionAvail().x, line_height()});
      draw_row(order_[row]);
    });
    ImGui::EndTable();
  }
  ImGui::PopStyleVar(2);
}

void AssemblyTable::draw_header(float width) {
  const float scale = px(1000) / 1000, longest = static_cast<float>(longest_) * text_width("0", font_);
  const auto shown = shown_columns(workspace(), (width - px(14)) / scale, longest / scale);
  for (int index = 0; index < kCodeColumns; ++index) {
    const float own = title_of(static_cast<CodeColumn>(index), run()).width;
    const ImGuiTableColumnFlags sizing =
        own > 0 ? ImGuiTableColumnFlags_WidthFixed : ImGuiTableColumnFlags_WidthStretch;
    ImGui::TableSetupColumn(nullptr, sizing | (shown[index] ? 0 : ImGuiTableColumnFlags_Disabled), px(own));
  }
  ImGui::TableSetupScrollFreeze(0, 1);
  ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
  reveal_selection();
  for (int index = 0; index < kCodeColumns; ++index) {
    if (!ImGui::TableNextColumn()) continue;
    const auto column = static_cast<CodeColumn>(index);
    const auto [title, unit, own, meaning] = title_of(column, run());
    if (column == CodeColumn::Marks || column == CodeColumn::Text) {
      reserve(0, px(32));
      hint(meaning);
    } else if (blank_control(fmt::format("Sort by {}", title), 0, px(32), meaning)) {
      sorted_by() = column == CodeColumn::Line || sorted_by() == -index ? 0 : sorted_by() == index ? -index : index;
      ImGui::SetScrollY(0);
      if (sorted_by() == 0) revealed_ = {};
    }
    const Box box = last_item().inset(column == CodeColumn::Share ? px(6) : -px(3), px(1));
    const bool sorted = index > 0 && std::abs(sorted_by()) == index;
    const Align align = own == 0 || column == CodeColumn::Share ? Align::Left : Align::Right;
    label(box.row(0, 2).inset(px(1), 0), fmt::format("{}{}", sorted ? sort_mark(sorted_by() > 0) : "", title),
          {sorted ? kAccent : kDim, Font::Small, align});
    label(box.row(1, 2).inset(px(1), 0), unit, {kFaint, Font::Small, align});
  }
}

void AssemblyTable::reveal_selection() {
  const std::pair wanted{run().id, selection().instruction};
  if (editing_ != selection().instruction) editing_ = kNoInstruction;
  if (wanted == revealed_ || selection().instruction == kNoInstruction) return;
  scroll_to_row(row_of_[selection().instruction], line_height());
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
  for (int column = static_cast<int>(CodeColumn::Runs); column < kCodeColumns; ++column)
    draw_figure(static_cast<CodeColumn>(column), index);
  const LineDifference* difference = workspace().difference_of(index);
  if (difference != nullptr && difference->change != LineChange::Same)
    ImGui::TableSetBgColor(ImGuiTableBgTarget_CellBg, faded(kAccent, 0.25F), static_cast<int>(CodeColumn::Line));
  ImGui::PopID();
}

void AssemblyTable::take_mouse(InstructionIndex index) {
  if (ImGui::IsItemClicked() && editing_ != index) workspace().select(index);
  if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && editing_ != index) begin_edit();
  if (!session().can_edit() || sorted_by() != 0) return;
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
  assembly_label(box, text, run().timing[index].unit, font_, result().instructions[index].executions == 0);
}

void AssemblyTable::draw_figure(CodeColumn column, InstructionIndex index) const {
  const Box box = cell();
  if (box.width == 0) return;
  const std::optional<double> value = figure_of(column, workspace(), index);
  if (column == CodeColumn::Conflict && value.value_or(0) == 0) {
    if (run().timing[index].unit == Unit::Lds && result().instructions[index].executions > 0)
      figure(box, value ? "0" : "?", kFaint);
    return;
  }
  if (!value) return;
  if (column == CodeColumn::Share) return draw_share(box, index, *value);
  if (column == CodeColumn::Conflict) return figure(box, "+" + compact(*value), kBad);
  if (column == CodeColumn::Change)
    return std::abs(*value) < 0.5 ? void() : figure(box, signed_text(*value), change_color(workspace(), 0, *value));
  figure(box, compact(*value), column == CodeColumn::Runs || column == CodeColumn::Live ? kDim : kText);
}

void AssemblyTable::draw_share(Box box, InstructionIndex index, double part) const {
  if (ImGui::IsMouseHoveringRect(box.min(), box.max()) && ImGui::IsWindowHovered())
    tooltip([&] { instruction_facts(run(), index); });
  figure(box.cut_left(px(42)), fine_percent(part), part >= 0.01 ? kText : kFaint);
  box.cut_left(px(6));
  const Cycle hottest = result().instructions[run().code.hottest.front()].cycles.total();
  stacked_bar(box.inset(0, px(4)), mix_of(result().instructions[index].cycles, run().timing[index].unit),
              static_cast<double>(hottest));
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
