// The fields of the launch editor.
#pragma once

#include <string>

#include "ui/gui/state/launch_draft.h"
#include "ui/gui/state/workspace.h"

namespace cdnasim::gui {

/// The command-line option of the control before it.
void option_note(std::string_view option);

/// A line with a name, a field and its option.
void option_field(const char* name, std::string& text, const char* example, std::string_view option, float width = 240);

/// The grid and the block, and the arguments or a snippet's registers. It leaves `room_below` of the window.
void draw_launch_fields(LaunchDraft& draft, Workspace& workspace, float room_below);

}  // namespace cdnasim::gui
