// What the waves did in a range, in a pipe's gap and on the way to a barrier.
#pragma once

#include "ui/gui/logic/selection.h"
#include "ui/gui/logic/time_use.h"
#include "ui/gui/state/run.h"

namespace cdnasim::gui {

/// "MFMA"
std::string_view pipe_name(Unit unit);

void explain_gap(const Run& run, Unit unit, const PipeGap& gap);

/// Draws nothing unless `event` is a barrier. Returns the last wave's arrival if the user asks to see it.
std::optional<Selection> explain_barrier(const Run& run, const Timeline& timeline, int wave, const Event& event);

/// Fills the window. Returns the instruction that was clicked, or kNoInstruction.
InstructionIndex draw_range_use(const Run& run, const Timeline& timeline, const RangeUse& use, std::uint64_t version);

}  // namespace cdnasim::gui
