// The controls of a form. Each is in the order of Tab, and has a landmark of its name.
#pragma once

#include <string>
#include <string_view>

namespace cdnasim::gui {

/// In the monospaced font. True on each change, or with `on_enter` only then.
bool text_field(const char* name, std::string& text, const char* hint, float width, bool on_enter = false);

/// Several lines. A negative height leaves that much of the window.
void lines_field(const char* name, std::string& text, float height);

/// With buttons that step it, and its name behind them.
bool stepper(const char* name, int& value);

/// As wide as the window.
bool slider(const char* name, int& value, int least, int most);

bool checkbox(std::string_view text, bool& value, std::string_view hint = {});

/// A row that opens and closes what follows it. Returns whether that is open.
bool disclosure(std::string_view text);

}  // namespace cdnasim::gui
