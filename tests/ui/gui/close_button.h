#pragma once

#include <string>

namespace cdnasim::gui {

/// Tells the focused window what a window manager would when its close button is pressed. Xvfb has no manager.
void press_close_button(const std::string& display_name);

}  // namespace cdnasim::gui
