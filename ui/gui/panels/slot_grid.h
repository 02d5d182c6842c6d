// A loop's columns, one after each MFMA, as both kinds of schedule view draw them.
#pragma once

#include <map>

#include "ui/gui/logic/activity.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {

/// Slots count from -1, the top of the loop.
struct SlotGrid {
  int slots = 0;

  Box box(const Box& row, int slot) const { return row.column(slot + 1, slots + 1); }
  int slot_at(const Box& row, float x) const;

  /// Cuts the ruler and the bars of `stalls` off the top of `grid`, and their titles off `names`.
  void draw_head(Box& names, Box& grid, std::string_view unit, const std::map<int, Mix>& stalls) const;
  void draw_row(const Box& row) const;
};

/// Adds a step's stall to its slot. An MFMA that waits for the one before it loses nothing.
void add_stall(std::map<int, Mix>& stalls, int slot, Cause cause, double cycles);

}  // namespace cdnasim::gui
