#pragma once

#include <string>

#include "ui/gui/state/workspace.h"

namespace cdnasim::gui {

/// The state of the window as lines of NAME=VALUE, for scripts that drive it. docs/guide/gui.md lists the names.
std::string state_report(const Workspace& workspace);

}  // namespace cdnasim::gui
