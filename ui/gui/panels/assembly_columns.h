// The columns of the code view: what each is called, in which unit, and the figure that it sorts by.
#pragma once

#include <array>

#include "ui/gui/logic/sheet.h"
#include "ui/gui/state/workspace.h"

namespace cdnasim::gui {

enum class CodeColumn : std::uint8_t { Marks, Line, Text, Runs, Measured, Cycles, Share, Conflict, Live, Change };
inline constexpr int kCodeColumns = 10;

struct CodeColumnTitle {
  std::string_view title, unit;
  float width;  ///< 0 takes what is left.
  std::string_view meaning;
};

CodeColumnTitle title_of(CodeColumn column, const Run& run);

/// Those that apply to the run, less those that give way to the `longest` instruction. Both widths are at scale 1.
std::array<bool, kCodeColumns> shown_columns(const Workspace& workspace, float width, float longest);

/// Nothing where it is not known, or does not apply.
std::optional<double> figure_of(CodeColumn column, const Workspace& workspace, InstructionIndex index);

Sheet assembly_sheet(const Workspace& workspace, const std::vector<InstructionIndex>& order);

}  // namespace cdnasim::gui
