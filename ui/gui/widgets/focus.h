// The keyboard's way to every control. Dear ImGui 1.86 tabs only through text fields, and only within one window.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ui/gui/widgets/paint.h"

namespace cdnasim::gui {

enum class ControlKind : std::uint8_t {
  Button,
  Row,          ///< Rows that follow each other are one stop of Tab, and the arrows move among them.
  SelectedRow,  ///< The one that Tab stops at.
  Field,        ///< It takes the typing as soon as it has the focus.
  Scroller,
  Handle,  ///< The arrows move it.
};

struct Control {
  std::string name, hint;
  ControlKind kind = ControlKind::Button;
  ImGuiID id = 0, window = 0;
  Box box;
  int layer = 0;  ///< How many popups it is in.
};

/// Moves the focus as the keys ask. Call once in each frame, before any control.
void follow_focus_keys();

/// Makes the last item a control. Returns true if Enter or Space pressed it. An item without an id needs `id`.
bool focusable(std::string_view name, ControlKind kind = ControlKind::Button, std::string_view hint = {},
               ImGuiID id = 0);

/// Makes the current window a control that the arrows and the page keys scroll, if it has more than fits.
void scroll_by_keys(std::string_view name);

/// Whether the keyboard has brought the focus to the last item.
bool last_item_has_focus();

/// While nothing has had the focus, Tab starts at the control that follows. With `takes_over` it does so in any case.
void start_tab_here(bool takes_over = false);

/// Null if no control has it.
const Control* focused_control();
void drop_focus();

/// Whether the focused control has a use for a key that is pressed alone, which is then no shortcut.
bool focus_takes(int key);

/// The buttons of the last frame that are in no popup.
std::vector<Control> buttons_on_show();

/// Presses a button in the next frame.
void press_control(ImGuiID id);

/// How many popups the present item is in.
int popup_layer();

}  // namespace cdnasim::gui
