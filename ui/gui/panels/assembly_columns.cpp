#include "ui/gui/panels/assembly_columns.h"

#include <fmt/core.h>

#include "sim/analysis/wording.h"

namespace cdnasim::gui {
namespace {

constexpr float kLeastRoomForInstructions = 250, kRoomAroundColumn = 10;

constexpr std::array<CodeColumnTitle, kCodeColumns> kCodeTitles{{
    {"", "", 28, "Loops; arrows from the selected wait to what it waits for, and between the ends of a race"},
    {"Line", "", 32, "In the assembly"},
    {"Instruction", "", 0, "Double-click to edit; drag to move"},
    {"Runs", "all waves", 50, "How often it was executed"},
    {"Measured", "cycles/run", 58, "On the hardware, for each execution"},
    {"Time", "cycles/run", 58, "For each execution, from its first attempt to the next instruction's"},
    {"Share", "of all cycles", 92, "Of all the cycles of all waves, coloured by cause"},
    {"Conflict", "cycles/run", 58, "LDS cycles lost to bank conflicts and misalignment, for each execution"},
    {"Live", "VGPRs", 38, "The VGPRs and AGPRs that it uses, or that hold a value which is read later"},
    {"Change", "cycles/wave", 68, "From the baseline, for the mean wave"},
}};

bool applies(CodeColumn column, const Workspace& workspace) {
  if (column == CodeColumn::Measured) return workspace.run().measured.has_value();
  if (column == CodeColumn::Conflict) return !workspace.run().lds.rows().empty();
  return column != CodeColumn::Change || workspace.chosen_baseline() != nullptr;
}

}  // namespace

CodeColumnTitle title_of(CodeColumn column, const Run& run) {
  CodeColumnTitle title = kCodeTitles[static_cast<int>(column)];
  if (run.measured && column == CodeColumn::Cycles) title.title = "Predicted";
  if (run.measured && column == CodeColumn::Share) title.title = "Predicted";
  return title;
}

std::array<bool, kCodeColumns> shown_columns(const Workspace& workspace, float width, float longest) {
  std::array<bool, kCodeColumns> shown{};
  for (int index = 0; index < kCodeColumns; ++index) {
    shown[index] = applies(static_cast<CodeColumn>(index), workspace);
    if (shown[index]) width -= kCodeTitles[index].width + kRoomAroundColumn;
  }
  using enum CodeColumn;
  const auto spare = [&](CodeColumn column, float wanted) {
    const int index = static_cast<int>(column);
    if (width < wanted && std::exchange(shown[index], false)) width += kCodeTitles[index].width + kRoomAroundColumn;
  };
  if (workspace.run().code.conflicts.empty()) spare(Conflict, longest);
  spare(Runs, longest);
  spare(Live, kLeastRoomForInstructions);
  spare(workspace.run().measured ? Conflict : Cycles, kLeastRoomForInstructions);
  return shown;
}

std::optional<double> figure_of(CodeColumn column, const Workspace& workspace, InstructionIndex index) {
  const Run& run = workspace.run();
  const InstructionStats& stats = run.result.instructions[index];
  if (column == CodeColumn::Line) return run.instruction(index).line;
  if (column == CodeColumn::Live) return vector_part(run.live[index]).count();
  if (stats.executions == 0 || !applies(column, workspace)) return std::nullopt;
  const Cycle lost = stats.lds_conflict_cycles + stats.lds_unaligned_cycles;
  switch (column) {
    case CodeColumn::Runs: return stats.executions;
    case CodeColumn::Measured:
      return share(run.measured->run->result.instructions[index].cycles.total(), stats.executions);
    case CodeColumn::Cycles: return share(stats.cycles.total(), stats.executions);
    case CodeColumn::Share: return share(stats.cycles.total(), run.code.cycles);
    case CodeColumn::Conflict:
      if (lost == 0 && (stats.unknown_addresses > 0 || run.lds_access(index, nullptr) == nullptr)) return std::nullopt;
      return share(lost, stats.executions);
    case CodeColumn::Change:
      if (workspace.difference_of(index) == nullptr) return std::nullopt;
      return workspace.difference_of(index)->cycles.change();
    default: return std::nullopt;
  }
}

Sheet assembly_sheet(const Workspace& workspace, const std::vector<InstructionIndex>& order) {
  const Run& run = workspace.run();
  Sheet sheet{.rows = {{"Line", "Instruction", "Source"}}};
  for (const InstructionIndex index : order)
    sheet.rows.push_back(
        {std::to_string(run.instruction(index).line), run.instruction(index).text, run.program().source_of(index)});
  for (int number = static_cast<int>(CodeColumn::Runs); number < kCodeColumns; ++number) {
    const auto column = static_cast<CodeColumn>(number);
    if (!applies(column, workspace)) continue;
    sheet.rows[0].push_back(fmt::format("{} ({})", title_of(column, run).title, title_of(column, run).unit));
    for (std::size_t row = 0; row < order.size(); ++row) {
      const auto figure = figure_of(column, workspace, order[row]);
      sheet.rows[row + 1].push_back(figure ? exact(*figure) : "");
    }
  }
  return sheet;
}

}  // namespace cdnasim::gui
