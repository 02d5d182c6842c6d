// Widgets that flow with Dear ImGui's cursor. Whatever they show is shown as it is: `%` and `##` mean nothing.
// Their text can be copied, rows under a heading can be saved as CSV, and what can be clicked is in the order of Tab.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ui/gui/widgets/fields.h"
#include "ui/gui/widgets/paint.h"

namespace cdnasim::gui {

using Draw = std::function<void()>;

/// Takes a box from the layout. A width or height of 0 means all that is left.
Box reserve(float width, float height);

/// As reserve, for a box that takes the mouse. It becomes the last item.
Box canvas(const char* name, float width, float height);

/// As reserve, for a button that the caller draws. Returns true if it was pressed.
bool blank_control(const std::string& name, float width, float height, std::string_view hint = {});

/// Whether the mouse has moved since that button went down.
bool was_dragged(ImGuiMouseButton which);

float line_height();
void gap(float height = 4);

/// Breaks only at spaces, unless a word is wider than a row, and keeps a number with its unit.
std::vector<std::string_view> wrapped_rows(std::string_view text, float width, Font font);

/// A message of several lines may point at a column, as a compiler's does, and then needs the monospaced font.
Font font_for_message(std::string_view text);

/// Wraps at the edge of the window.
void paragraph(std::string_view text, Color color = kText, Font font = Font::Text);

/// Does not wrap, and lines up with buttons beside it.
void caption(std::string_view text, Color color = kDim, Font font = Font::Text);

/// With `note` in small print beside it, or under it if there is no room.
void heading(std::string_view title, std::string_view note = {});

/// A name on the left and its value on the right.
void fact(std::string_view name, std::string_view value, Color color = kText);

/// `on` shows it as switched on.
bool button(std::string_view text, std::string_view hint = {}, bool on = false);

/// A button that continues the line if it fits there.
bool next_button(std::string_view text, std::string_view hint = {}, bool on = false);

enum class Icon : std::uint8_t { Play, Pause, Back, Forward };
bool icon_button(const char* name, Icon icon, std::string_view hint);

/// A whole line that can be clicked. Draw into `box` afterwards.
bool row_button(int id, bool selected, Box& box, float height = 0);

/// A button that opens a list drawn by `items`.
void menu_button(const char* name, std::string_view text, const Draw& items);
bool menu_item(std::string_view text, bool selected = false, std::string_view note = {});

/// Continues the line if `width` still fits on it.
void same_line_if_fits(float width);

float button_width(std::string_view text);

void tooltip(const Draw& content);

/// For the last item, while the mouse is over it or it has the focus.
void hint(std::string_view text);

/// Whether this frame has one so far.
bool shows_tooltip();

void legend(std::initializer_list<Activity> activities);
void legend_entry(std::string_view name, Color color);
void wave_legend();

/// Each cause with its share of `cycles`.
void cause_list(const CauseCycles& cycles, Unit unit);

/// A rounded surface that scrolls. A size of 0 takes all that is left.
void pane(const char* name, const Draw& content, ImVec2 size = {}, ImGuiWindowFlags flags = 0);

/// A pane that is drawn later, as one side of a division.
Draw in_pane(const char* name, const Draw& content);

/// Of `count` equal rows, draws those that are in sight. A height of 0 is taken from the first.
void visible_rows(std::size_t count, float height, const std::function<void(int)>& draw_row);

/// Scrolls the current window, if need be, so that a row of equal rows is in sight.
void scroll_to_row(std::size_t row, float row_height);

/// A raised box that is as high as its content, with a stripe down its side. `id` tells it from its neighbours.
void card(int id, Color stripe, const Draw& content);

enum class Axis : std::uint8_t { SideBySide, Stacked };

/// Divides what is left of the window, with a handle to drag. `fraction` is the share of `first`, which
/// takes everything, and keeps its state, while there is no `second`.
void split_panes(const char* name, Axis axis, float& fraction, const Draw& first, const Draw& second);

/// A row of buttons of which one is on. Returns true if `chosen` changed.
bool choice(int& chosen, std::initializer_list<std::string_view> names);

/// Text to paste elsewhere, with a button that copies it.
void copyable(std::string_view text);

/// Fills a view that has nothing to show.
void empty_state(std::string_view title, std::string_view advice, const Draw& more = nullptr);

/// A dialog in the middle of the window, open while `open` is. Escape closes it.
void dialog(const char* name, bool& open, ImVec2 size, const Draw& content);

/// Where named things were drawn in this frame, for scripts that drive the window.
std::map<std::string, ImVec2>& landmarks();
void landmark(std::string name, const Box& box);
Box last_item();

}  // namespace cdnasim::gui
