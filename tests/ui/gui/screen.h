// Reads a headless window as its user would: from the letters that are drawn.
#pragma once

#include <map>
#include <string>
#include <utility>

#include <doctest/doctest.h>

#include "tests/ui/gui/headless.h"

namespace cdnasim::gui {

/// Only the printable ASCII of `text`, without spaces, which are not drawn.
inline std::string letters_of(std::string text) {
  std::erase_if(text, [](char letter) { return letter <= ' ' || letter > '~'; });
  return text;
}

/// The letters of the next settled frame, in the order of drawing. Each is told by its place in the font's texture.
inline std::string letters_on(Headless& window) {
  for (int frame = 0; frame < 3; ++frame) window.frame();
  std::map<std::pair<float, float>, char> letters;
  for (const ImFont* font : ImGui::GetIO().Fonts->Fonts) {
    for (const ImFontGlyph& glyph : font->Glyphs) {
      if (glyph.Codepoint > ' ' && glyph.Codepoint <= '~')
        letters[{glyph.U0, glyph.V0}] = static_cast<char>(glyph.Codepoint);
    }
  }
  std::string text;
  const ImDrawData& data = *ImGui::GetDrawData();
  for (const ImDrawList* list : std::span(data.CmdLists, data.CmdListsCount)) {
    for (const ImDrawVert& vertex : list->VtxBuffer) {
      if (const auto found = letters.find({vertex.uv.x, vertex.uv.y}); found != letters.end()) text += found->second;
    }
  }
  return text;
}

inline bool shows(Headless& window, const std::string& text) { return contains(letters_on(window), letters_of(text)); }

inline void click(Headless& window, const std::string& name) {
  letters_on(window);
  REQUIRE_MESSAGE(landmarks().contains(name), name);
  ImGui::GetIO().MousePos = landmarks().at(name);
  for (const bool down : {false, true, false}) {
    ImGui::GetIO().MouseDown[ImGuiMouseButton_Left] = down;
    window.frame();
  }
  ImGui::GetIO().MousePos = {-FLT_MAX, -FLT_MAX};
}

}  // namespace cdnasim::gui
