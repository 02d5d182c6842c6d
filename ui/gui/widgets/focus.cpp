#include "ui/gui/widgets/focus.h"

#include <algorithm>
#include <map>
#include <utility>

#include <GLFW/glfw3.h>
#include <imgui_internal.h>

namespace cdnasim::gui {
namespace {

struct FocusState {
  std::vector<Control> drawn, controls;  // Of this frame, and of the last.
  ImGuiID focus = 0;
  std::map<int, ImGuiID> left_in;  // For each layer, what had the focus before it went into a popup.
  ImGuiID pressed = 0, next_pressed = 0;
  int place = -1;         // Of the focus in `controls`. Tab goes on from here when that control is gone.
  bool typed_in = false;  // A field has the focus only because it was clicked or opened.
  bool escaped = false;
  int start = 0;
  int frames_to_reveal = 0;
};

FocusState keyboard;

int top_layer() { return GImGui->OpenPopupStack.Size; }
bool is_row(const Control& control) {
  return control.kind == ControlKind::Row || control.kind == ControlKind::SelectedRow;
}
bool in_one_list(const Control& a, const Control& b) { return is_row(a) && is_row(b) && a.window == b.window; }
int key_step(int forwards, int backwards) { return ImGui::IsKeyPressed(forwards) - ImGui::IsKeyPressed(backwards); }

void start_typing() {
  GImGui->NavNextActivateId = keyboard.focus;
  GImGui->NavNextActivateFlags = ImGuiActivateFlags_PreferInput;
}

void note_departure(int to_layer) {
  const Control* before = focused_control();
  if (before != nullptr && before->layer < to_layer && !keyboard.typed_in) keyboard.left_in[before->layer] = before->id;
}

void move_focus_to(int place) {
  const Control& control = keyboard.controls[place];
  note_departure(control.layer);
  keyboard.focus = control.id;
  keyboard.place = place;
  keyboard.typed_in = false;
  keyboard.frames_to_reveal = 2;
  ImGui::ClearActiveID();
  if (control.kind == ControlKind::Field) start_typing();
}

/// The selected row of the list that holds `place`, or else its first.
int entry_of_list(int place) {
  const std::vector<Control>& all = keyboard.controls;
  while (place > 0 && in_one_list(all[place - 1], all[place])) --place;
  for (int row = place; row < std::ssize(all) && in_one_list(all[place], all[row]); ++row) {
    if (all[row].kind == ControlKind::SelectedRow) return row;
  }
  return place;
}

void tab(int direction) {
  const std::vector<Control>& all = keyboard.controls;
  const int count = static_cast<int>(all.size());
  int place = std::min(keyboard.place, count);
  if (focused_control() == nullptr) place = (place < 0 ? std::min(keyboard.start, count) : place) - (direction > 0);
  bool in_own_list = focused_control() != nullptr;
  for (int tried = 0; tried < count; ++tried) {
    const int from = place;
    place = (place + direction + count) % count;
    in_own_list = in_own_list && place == from + direction && in_one_list(all[from], all[place]);
    if (all[place].layer == top_layer() && !in_own_list) return move_focus_to(entry_of_list(place));
  }
}

void step_through_rows(int direction) {
  const Control* control = focused_control();
  if (control == nullptr || control->layer != top_layer()) {
    // A menu that has just opened.
    const auto first = std::ranges::find(keyboard.controls, top_layer(), &Control::layer);
    if (top_layer() > 0 && first != keyboard.controls.end() && is_row(*first))
      move_focus_to(entry_of_list(static_cast<int>(first - keyboard.controls.begin())));
    return;
  }
  const int next = keyboard.place + direction;
  if (next >= 0 && next < std::ssize(keyboard.controls) && in_one_list(*control, keyboard.controls[next]))
    move_focus_to(next);
}

void find_focus() {
  if (keyboard.focus == 0 || focused_control() != nullptr) return;
  for (const ImGuiID id : {keyboard.focus, std::exchange(keyboard.left_in[top_layer()], 0)}) {
    const auto found = std::ranges::find(keyboard.controls, id, &Control::id);
    if (found == keyboard.controls.end()) continue;
    keyboard.typed_in &= keyboard.focus == id;
    keyboard.focus = id;
    keyboard.place = static_cast<int>(found - keyboard.controls.begin());
    return;
  }
  keyboard.focus = 0;
}

/// Returns whether it has the focus.
bool add_control(Control control) {
  control.window = ImGui::GetCurrentWindowRead()->ID;
  control.layer = popup_layer();
  const Control& added = keyboard.drawn.emplace_back(std::move(control));
  return added.id == keyboard.focus && added.layer == top_layer() && !keyboard.typed_in;
}

void draw_focus_ring(const Box& box, const ImRect& visible) {
  ImDrawList& list = *ImGui::GetForegroundDrawList();
  list.PushClipRect(visible.Min, visible.Max);
  list.AddRect(box.min(), box.max(), kAccent, px(4), 0, px(2));
  list.PopClipRect();
}

}  // namespace

void follow_focus_keys() {
  ImGuiIO& io = ImGui::GetIO();
  io.KeyMap[ImGuiKey_Tab] = -1;
  if (ImGui::GetFrameCount() == 1) keyboard = {};
  keyboard.controls = std::exchange(keyboard.drawn, {});
  keyboard.pressed = std::exchange(keyboard.next_pressed, 0);
  keyboard.frames_to_reveal = std::max(keyboard.frames_to_reveal - 1, 0);
  find_focus();
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) drop_focus();
  if (ImGui::IsKeyPressed(GLFW_KEY_TAB) && !io.KeyCtrl && !io.KeyAlt) return tab(io.KeyShift ? -1 : 1);
  keyboard.escaped = false;
  if (io.WantTextInput || io.KeyMods != 0) return;
  if (const int direction = key_step(GLFW_KEY_DOWN, GLFW_KEY_UP)) step_through_rows(direction);
  const Control* control = focused_control();
  if (control == nullptr || control->layer != top_layer()) return;
  if (ImGui::IsKeyPressed(GLFW_KEY_ENTER, false) || ImGui::IsKeyPressed(GLFW_KEY_SPACE, false)) {
    if (control->kind == ControlKind::Field) return start_typing();
    keyboard.pressed = control->id;
  }
  keyboard.escaped = top_layer() == 0 && ImGui::IsKeyPressed(GLFW_KEY_ESCAPE, false);
  if (keyboard.escaped) keyboard.focus = 0;
}

bool focusable(std::string_view name, ControlKind kind, std::string_view hint, ImGuiID id) {
  ImGuiWindow* window = ImGui::GetCurrentWindowRead();
  if (window->SkipItems || (GImGui->CurrentItemFlags & ImGuiItemFlags_Disabled) != 0) return false;
  if (id == 0) id = GImGui->LastItemData.ID;
  if (kind == ControlKind::Field && GImGui->ActiveId == id && keyboard.focus != id && keyboard.frames_to_reveal == 0) {
    note_departure(popup_layer());
    keyboard.focus = id;
    keyboard.typed_in = true;
  } else if (keyboard.typed_in && keyboard.focus == id && GImGui->ActiveId != id) {
    keyboard.focus = 0;
  }
  const ImRect item = GImGui->LastItemData.Rect;
  const Box box{item.Min.x, item.Min.y, item.GetWidth(), item.GetHeight()};
  if (add_control({.name = std::string(name), .hint = std::string(hint), .kind = kind, .id = id, .box = box})) {
    draw_focus_ring(box, window->ClipRect);
    // The margin brings the next row of a long list into being.
    const Box wanted = box.inset(0, -std::min(box.height, px(24)));
    if (keyboard.frames_to_reveal > 0 && kind != ControlKind::Handle)
      ImGui::ScrollToRect(window, {wanted.min(), wanted.max()}, ImGuiScrollFlags_KeepVisibleEdgeY);
  }
  return keyboard.pressed == id && std::exchange(keyboard.pressed, 0) != 0;
}

void scroll_by_keys(std::string_view name) {
  if (ImGui::GetScrollMaxY() <= 0) return;
  const ImGuiWindow& window = *ImGui::GetCurrentWindowRead();
  const Box box{window.Pos.x, window.Pos.y, window.Size.x, window.Size.y};
  if (!add_control({.name = std::string(name), .kind = ControlKind::Scroller, .id = window.ID, .box = box})) return;
  draw_focus_ring(box, window.Rect());
  const float distance = px(40) * static_cast<float>(key_step(GLFW_KEY_DOWN, GLFW_KEY_UP)) +
                         0.9F * box.height * static_cast<float>(key_step(GLFW_KEY_PAGE_DOWN, GLFW_KEY_PAGE_UP));
  if (distance != 0) ImGui::SetScrollY(ImGui::GetScrollY() + distance);
}

bool last_item_has_focus() {
  return keyboard.focus != 0 && !keyboard.typed_in && GImGui->LastItemData.ID == keyboard.focus &&
         popup_layer() == top_layer();
}

void start_tab_here(bool takes_over) {
  const auto here = static_cast<int>(keyboard.drawn.size());
  if (takes_over) drop_focus();
  (takes_over ? keyboard.place : keyboard.start) = here;
}

const Control* focused_control() {
  const bool listed = keyboard.place >= 0 && keyboard.place < std::ssize(keyboard.controls);
  return listed && keyboard.controls[keyboard.place].id == keyboard.focus ? &keyboard.controls[keyboard.place]
                                                                          : nullptr;
}

void drop_focus() {
  keyboard.focus = 0;
  keyboard.left_in.clear();
  keyboard.place = -1;
}

bool focus_takes(int key) {
  if (key == GLFW_KEY_ESCAPE) return keyboard.escaped;
  const Control* control = focused_control();
  if (control == nullptr) return false;
  const bool scrolls = control->kind == ControlKind::Scroller, moves = control->kind == ControlKind::Handle;
  switch (key) {
    case GLFW_KEY_ENTER:
    case GLFW_KEY_SPACE: return true;
    case GLFW_KEY_UP:
    case GLFW_KEY_DOWN: return is_row(*control) || scrolls || moves;
    case GLFW_KEY_LEFT:
    case GLFW_KEY_RIGHT: return moves;
    default: return scrolls && (key == GLFW_KEY_PAGE_UP || key == GLFW_KEY_PAGE_DOWN);
  }
}

std::vector<Control> buttons_on_show() {
  std::vector<Control> buttons = keyboard.controls;
  std::erase_if(buttons, [](const Control& one) { return one.layer > 0 || one.kind != ControlKind::Button; });
  return buttons;
}

void press_control(ImGuiID id) { keyboard.next_pressed = id; }

int popup_layer() { return GImGui->BeginPopupStack.Size; }

}  // namespace cdnasim::gui
