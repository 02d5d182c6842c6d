#include "ui/gui/widgets/keys.h"

#include <array>
#include <vector>

#include <GLFW/glfw3.h>
#include <imgui.h>

#include "ui/gui/widgets/focus.h"

namespace cdnasim::gui {
namespace {

constexpr int kCtrl = ImGuiKeyModFlags_Ctrl, kShift = ImGuiKeyModFlags_Shift, kAlt = ImGuiKeyModFlags_Alt;

struct Chord {
  int key = 0;
  int modifiers = 0;
};

struct Shortcut {
  Key name;
  Chord forwards, backwards;
  HelpLine help;
};

constexpr std::string_view kGeneral = "Everywhere", kCode = "Code", kTimeline = "Timeline";

constexpr Shortcut kShortcuts[] = {
    {Key::Palette, {'P', kCtrl}, {'K', kCtrl}, {kGeneral, "Ctrl+P", "Find any command by its name"}},
    {Key::Open, {'O', kCtrl}, {}, {kGeneral, "Ctrl+O", "Open a file or folder, or drop one here"}},
    {Key::RunProgram, {'R', kCtrl}, {}, {kGeneral, "Ctrl+R", "Run a program"}},
    {Key::Save, {'S', kCtrl}, {}, {kGeneral, "Ctrl+S", "Save the assembly or schedule"}},
    {Key::SaveWorkspace, {'S', kCtrl | kShift}, {}, {kGeneral, "Ctrl+Shift+S", "Save the workspace"}},
    {Key::Report, {'E', kCtrl}, {}, {kGeneral, "Ctrl+E", "Export the HTML report"}},
    {Key::Copy,
     {'C', kCtrl},
     {'C', kCtrl | kShift},
     {kGeneral, "Ctrl+C  right-click", "Copy; with Shift, the whole view"}},
    {Key::Reload, {GLFW_KEY_F5}, {}, {kGeneral, "F5", "Read the files again"}},
    {Key::Undo, {'Z', kCtrl}, {}, {kGeneral, "Ctrl+Z", "Undo"}},
    {Key::Redo, {'Y', kCtrl}, {'Z', kCtrl | kShift}, {kGeneral, "Ctrl+Y", "Redo"}},
    {Key::Changes, {'T'}, {}, {kGeneral, "T", "Try a change"}},
    {Key::Launch, {'L'}, {}, {kGeneral, "L", "Edit the launch"}},
    {Key::Baseline, {'B'}, {}, {kGeneral, "B", "Keep this result as a baseline"}},
    {Key::Travel,
     {GLFW_KEY_RIGHT, kAlt},
     {GLFW_KEY_LEFT, kAlt},
     {kGeneral, "Alt+←  Alt+→", "Back from a jump, or forward"}},
    {Key::Help, {GLFW_KEY_F1}, {'/', kShift}, {kGeneral, "F1  ?", "This help"}},
    {Key::Cancel, {GLFW_KEY_ESCAPE}, {}, {kGeneral, "Esc", "Cancel the run, or dismiss an error"}},
    {Key::Quit, {'Q', kCtrl}, {}, {kGeneral, "Ctrl+Q", "Quit"}},
    {Key::Scale, {'=', kCtrl}, {'-', kCtrl}, {kGeneral, "Ctrl+=  Ctrl+-", "Larger or smaller text"}},
    {Key::Conflict, {'N'}, {'N', kShift}, {kGeneral, "N  Shift+N", "Next or previous bank conflict"}},
    {Key::Row, {GLFW_KEY_DOWN}, {GLFW_KEY_UP}, {kGeneral, "↑  ↓", "Previous or next instruction or wave"}},
    {Key::Page, {GLFW_KEY_PAGE_DOWN}, {GLFW_KEY_PAGE_UP}, {kCode, "PgUp  PgDn", "Twenty instructions up or down"}},
    {Key::Hottest, {'H'}, {'H', kShift}, {kCode, "H  Shift+H", "The worst line, then the next worst"}},
    {Key::Find, {'F', kCtrl}, {'/'}, {kCode, "Ctrl+F  /", "Search"}},
    {Key::FindNext, {GLFW_KEY_F3}, {GLFW_KEY_F3, kShift}, {kCode, "F3  Shift+F3", "Next or previous match"}},
    {Key::Edit, {GLFW_KEY_ENTER}, {GLFW_KEY_F2}, {kCode, "Enter  F2", "Edit the instruction, or double-click it"}},
    {Key::MoveLine, {GLFW_KEY_DOWN, kAlt}, {GLFW_KEY_UP, kAlt}, {kCode, "Alt+↑  Alt+↓", "Move it, or drag it"}},
    {Key::Duplicate, {'D', kCtrl}, {}, {kCode, "Ctrl+D", "Duplicate it"}},
    {Key::Erase, {GLFW_KEY_DELETE}, {}, {kCode, "Delete", "Delete it"}},
    {Key::Play, {' '}, {}, {kTimeline, "Space", "Play or pause"}},
    {Key::StepInstruction, {GLFW_KEY_RIGHT}, {GLFW_KEY_LEFT}, {kTimeline, "←  →", "Step by an instruction"}},
    {Key::StepCycle, {GLFW_KEY_RIGHT, kShift}, {GLFW_KEY_LEFT, kShift}, {kTimeline, "Shift+←  →", "Step by a cycle"}},
    {Key::StepIteration,
     {GLFW_KEY_RIGHT, kCtrl},
     {GLFW_KEY_LEFT, kCtrl},
     {kTimeline, "Ctrl+←  →", "Step by a loop iteration"}},
    {Key::Zoom, {'W'}, {'S'}, {kTimeline, "W  S  wheel", "Zoom in or out"}},
    {Key::Pan, {'D'}, {'A'}, {kTimeline, "A  D  right-drag", "Pan; Shift+wheel scrolls the rows"}},
    {Key::Fit, {'F'}, {GLFW_KEY_HOME}, {kTimeline, "F", "Fit the measured range, or everything"}},
    {Key::Measure, {']'}, {'['}, {kTimeline, "[  ]  drag", "Start or end a measured range"}},
    {Key::Bookmark, {'M'}, {}, {kTimeline, "M", "Set or remove a bookmark"}},
    {Key::NextBookmark, {'J'}, {'J', kShift}, {kTimeline, "J  Shift+J", "Next or previous bookmark"}},
};

constexpr bool in_order_of_keys() {
  for (std::size_t i = 0; i < std::size(kShortcuts); ++i) {
    if (kShortcuts[i].name != static_cast<Key>(i)) return false;
  }
  return true;
}
static_assert(in_order_of_keys());

bool chord_pressed(const Chord& chord, bool repeats, bool while_typing = false) {
  const ImGuiIO& io = ImGui::GetIO();
  if ((io.WantTextInput && !while_typing) || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return false;
  if (chord.modifiers == 0 && focus_takes(chord.key)) return false;
  return chord.key != 0 && io.KeyMods == chord.modifiers && ImGui::IsKeyPressed(chord.key, repeats);
}

}  // namespace

int pressed(Key key) {
  const Shortcut& shortcut = kShortcuts[static_cast<int>(key)];
  const bool repeats = key == Key::Row || key == Key::Page || (key > Key::Play && key < Key::Fit);
  const bool always = key == Key::Palette;
  return chord_pressed(shortcut.forwards, repeats, always) - chord_pressed(shortcut.backwards, repeats, always);
}

std::string_view keys_of(Key key) { return kShortcuts[static_cast<int>(key)].help.keys; }

int pressed_digit() {
  for (int digit = 0; digit < 9; ++digit) {
    if (chord_pressed({'1' + digit}, false)) return digit;
  }
  return -1;
}

std::span<const HelpLine> help_lines() {
  static const std::vector<HelpLine> lines = [] {
    std::vector<HelpLine> all{{kGeneral, "1 to 9", "Switch view"},
                              {kGeneral, "Tab  Enter", "Go to the next control; press it"}};
    for (const Shortcut& shortcut : kShortcuts) all.push_back(shortcut.help);
    all.push_back({kTimeline, "click", "Select a wave and moment"});
    all.push_back({kTimeline, "middle-drag", "Zoom to a range"});
    return all;
  }();
  return lines;
}

}  // namespace cdnasim::gui
