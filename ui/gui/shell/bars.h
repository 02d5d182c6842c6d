// The lines above and below every view.
#pragma once

#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// The kernel, its time and the verdict on it, from the right end of `box`. There must be a run.
void draw_headline(const Workspace& workspace, Box box);

/// Whether the result is stale, how its caches began, each change that it ran with, and its baseline.
void draw_conditions(Workspace& workspace);

/// The selection, and the work under way.
void draw_status_bar(Workspace& workspace);

}  // namespace cdnasim::gui
