// Every shortcut, in one table that the help overlay also prints.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace cdnasim::gui {

enum class Key : std::uint8_t {
  Palette,
  Open,
  RunProgram,
  Save,
  SaveWorkspace,
  Report,
  Copy,
  Reload,
  Undo,
  Redo,
  Changes,
  Launch,
  Baseline,
  Travel,
  Help,
  Cancel,
  Quit,
  Scale,
  Conflict,
  Row,
  Page,
  Hottest,
  Find,
  FindNext,
  Edit,
  MoveLine,
  Duplicate,
  Erase,
  Play,
  StepInstruction,
  StepCycle,
  StepIteration,
  Zoom,
  Pan,
  Fit,
  Measure,
  Bookmark,
  NextBookmark,
};

/// 1 if the shortcut was pressed in this frame, -1 for its opposite, or else 0. Typing into a field presses none.
int pressed(Key key);

/// As the help writes them: "Ctrl+O".
std::string_view keys_of(Key key);

/// The view whose digit was pressed, from 0, or -1.
int pressed_digit();

struct HelpLine {
  std::string_view topic, keys, effect;
};

/// Keys and mouse, grouped by topic.
std::span<const HelpLine> help_lines();

}  // namespace cdnasim::gui
