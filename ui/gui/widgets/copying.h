// Copying whatever text is on show, with the mouse or the keys.
#pragma once

#include <functional>
#include <string>

#include "ui/gui/logic/sheet.h"

namespace cdnasim::gui {

void copy_text(const std::string& text);

/// The text that was copied last, which a window without a clipboard can still report.
const std::string& copied_text();

/// The text that goes with the focused control, or else that under the mouse. It may be empty.
std::string pointed_text();

/// The menu of a right click, and the whole of a cut text under the mouse. Call at the end of the window, and of a
/// dialog, which has no table to save.
void offer_copying(const std::function<void(const Sheet&)>& save_table = nullptr);

}  // namespace cdnasim::gui
