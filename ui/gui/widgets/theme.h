// Colours, fonts and scale. Hues follow Okabe and Ito's palette, which colour-blind readers can tell apart.
#pragma once

#include <string>

#include <imgui.h>

#include "sim/result/finding.h"
#include "ui/gui/logic/activity.h"

namespace cdnasim::gui {

using Color = ImU32;

constexpr Color rgb(unsigned hex) { return IM_COL32(hex >> 16, hex >> 8 & 0xFF, hex & 0xFF, 0xFF); }
constexpr Color faded(Color color, float opacity) {
  return (color & ~IM_COL32_A_MASK) | static_cast<Color>(opacity * 255) << IM_COL32_A_SHIFT;
}

inline constexpr Color kBackground = rgb(0x14161B);
inline constexpr Color kSurface = rgb(0x1C1F26);
inline constexpr Color kRaised = rgb(0x292D37);
inline constexpr Color kBorder = rgb(0x393E4B);
inline constexpr Color kText = rgb(0xE6E8EE);
inline constexpr Color kDim = rgb(0x9EA5B4);
inline constexpr Color kFaint = rgb(0x7B8394);
inline constexpr Color kAccent = rgb(0x56B4E9);
inline constexpr Color kSelected = rgb(0x25455C);
inline constexpr Color kGood = rgb(0x3CC9A0);
inline constexpr Color kWarning = rgb(0xE69F00);
inline constexpr Color kBad = rgb(0xFF7A45);

Color color_of(Activity activity);
Color color_of(Severity severity);
Color xcd_color(int xcd);

/// From dark at 0 to bright at 1.
Color heat_color(float fraction);

/// Of a bank that needs this many passes: none, calm for one, and ever hotter from two to 32.
Color depth_color(float passes);

/// Good if `after` is lower, and bad if it is higher.
Color change_color(double before, double after);

/// Black or white, whichever reads better on `background`.
Color ink_on(Color background);

enum class Font : std::uint8_t { Text, Strong, Small, Large, Mono, SmallMono };

ImFont* font_of(Font font);

/// A length at scale 1, in pixels of the window.
float px(float length);

/// Styles the current context and fills its font atlas. Returns a message if a font had to be replaced.
std::string apply_theme(float scale);

}  // namespace cdnasim::gui
