// Pieces that several panels show.
#pragma once

#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// Its line number and text.
void instruction_label(Box box, const Run& run, InstructionIndex index, Font font = Font::SmallMono);

/// A line of the layout with an instruction, and a figure at its end. Returns true if it was clicked.
bool instruction_row(int id, const Run& run, InstructionIndex index, std::string_view figure, Color color = kText);

/// Where it came from, what it cost and why.
void instruction_facts(const Run& run, InstructionIndex index);

/// "12% faster than the baseline", or "no different from the baseline".
std::string verdict_text(const TimeChange& change);
Color color_of(TimeVerdict verdict);

/// The same for `run`, whose gain counts only once its outputs are known to be no different.
std::string verdict_text(const TimeChange& change, const Run& run);
Color verdict_color(const TimeChange& change, const Run& run);

/// Of a change in cycles from the baseline. Where the time is no different or the outputs are, that is neither gain nor
/// loss.
Color change_color(const Workspace& workspace, double before, double after);

/// "workgroup 12, wave 3"
std::string wave_name(const WaveTrace& wave);
std::string cu_name(CuId cu);

/// The examples in one folder of kernels/, each as a row that opens it.
void offer_examples(Workspace& workspace, const std::string& folder);

/// "Missing wait states"
std::string title_of_kind(std::string kind);

/// With buttons that go to its place, apply its fix and try its what-if.
void finding_card(Workspace& workspace, const Finding& finding, int id);

/// The lines that differ most, each as a row, coloured by gain or loss unless `color` is given. Returns the one that
/// was clicked, or null.
const LineDifference* difference_rows(const Comparison& comparison, const Run& a, const Run& b, std::size_t most,
                                      std::optional<Color> color = std::nullopt);

}  // namespace cdnasim::gui
