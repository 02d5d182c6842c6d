#pragma once

#include "ui/gui/state/run.h"

namespace cdnasim::gui {

/// Fills the window with the run's counters, and with those of the baseline if there is one.
void draw_counters(const Run& run, const Run* baseline);

}  // namespace cdnasim::gui
