#include "ui/gui/widgets/widgets.h"

#include <cmath>

#include <GLFW/glfw3.h>

#include "sim/analysis/totals.h"
#include "ui/gui/logic/words.h"
#include "ui/gui/widgets/copying.h"
#include "ui/gui/widgets/focus.h"
#include "ui/gui/widgets/transcript.h"

namespace cdnasim::gui {
namespace {

ImVec2 size_or_rest(float width, float height) {
  const ImVec2 rest = ImGui::GetContentRegionAvail();
  return {std::max(width > 0 ? width : rest.x, 1.0F), std::max(height > 0 ? height : rest.y, 1.0F)};
}

/// Dear ImGui reads a label for its own marks, so text becomes only the identity of a blank button.
bool blank_button(std::string_view identity, float width, bool on, std::string_view hint_text = {}) {
  ImGui::PushID(std::string(identity).c_str());
  if (on) ImGui::PushStyleColor(ImGuiCol_Button, kSelected);
  if (on) ImGui::PushStyleColor(ImGuiCol_ButtonHovered, rgb(0x2E5673));
  const bool pressed = ImGui::Button("##button", {width, 0});
  if (on) ImGui::PopStyleColor(2);
  ImGui::PopID();
  return focusable(identity, ControlKind::Button, hint_text) || pressed;
}

Color text_color() { return ImGui::GetColorU32(ImGuiCol_Text); }  // Faded while disabled.

}  // namespace

Box last_item() {
  const ImVec2 corner = ImGui::GetItemRectMin(), size = ImGui::GetItemRectSize();
  return {corner.x, corner.y, size.x, size.y};
}

Box reserve(float width, float height) {
  ImGui::Dummy(size_or_rest(width, height));
  return last_item();
}

Box canvas(const char* name, float width, float height) {
  constexpr ImGuiButtonFlags kAnyButton =
      ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle;
  ImGui::InvisibleButton(name, size_or_rest(width, height), kAnyButton);
  return last_item();
}

float line_height() { return px(20); }
void gap(float height) { ImGui::Dummy({0, px(height)}); }

bool blank_control(const std::string& name, float width, float height, std::string_view hint_text) {
  ImGui::PushID(name.c_str());
  const bool clicked = ImGui::InvisibleButton("##control", size_or_rest(width, height));
  ImGui::PopID();
  const bool pressed = focusable(name, ControlKind::Button, hint_text);
  landmark(name, last_item());
  hint(hint_text);
  return clicked || pressed;
}

bool was_dragged(ImGuiMouseButton which) { return ImGui::GetIO().MouseDragMaxDistanceSqr[which] >= px(4) * px(4); }

void caption(std::string_view text, Color color, Font font) {
  label(reserve(text_width(text, font) + 1, ImGui::GetFrameHeight()), text, {color, font});
}

void heading(std::string_view title, std::string_view note) {
  begin_section(title);
  Box box = reserve(0, line_height());
  box.cut_left(label(box, title, {kText, Font::Strong}) + px(10));
  if (text_width(note, Font::Small) > box.width) return note.empty() ? void() : paragraph(note, kDim, Font::Small);
  label(box, note, {kDim, Font::Small});
}

void fact(std::string_view name, std::string_view value, Color color) {
  Box box = reserve(0, px(16));
  box.cut_left(label(box, name, {kDim}) + px(12));
  if (text_width(value) > box.width) box = reserve(0, px(16));
  label(box, value, {color, Font::Text, Align::Right});
}

float button_width(std::string_view text) { return std::round(text_width(text)) + px(20); }

bool button(std::string_view text, std::string_view hint_text, bool on) {
  const bool pressed = blank_button(text, button_width(text), on, hint_text);
  label(last_item(), text, {text_color(), Font::Text, Align::Center});
  landmark(std::string(text), last_item());
  hint(hint_text);
  return pressed;
}

bool next_button(std::string_view text, std::string_view hint_text, bool on) {
  same_line_if_fits(button_width(text));
  return button(text, hint_text, on);
}

bool icon_button(const char* name, Icon icon, std::string_view hint_text) {
  const bool pressed = blank_button(name, px(26), false, hint_text);
  const ImVec2 center = last_item().center();
  if (icon == Icon::Pause) {
    for (const float x : {-px(5), px(1)}) fill({center.x + x, center.y - px(5), px(4), px(10)}, text_color());
  } else {
    triangle(center, {icon == Icon::Play ? px(6) : icon == Icon::Back ? -px(4) : px(4), 0}, text_color());
  }
  landmark(name, last_item());
  hint(hint_text);
  return pressed;
}

bool row_button(int id, bool selected, Box& box, float height) {
  ImGui::PushID(id);
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  box = {corner.x, corner.y, ImGui::GetContentRegionAvail().x, height > 0 ? height : px(16)};
  const bool pressed = ImGui::Selectable("##row", selected, ImGuiSelectableFlags_DontClosePopups, {0, box.height});
  ImGui::PopID();
  return focusable({}, selected ? ControlKind::SelectedRow : ControlKind::Row) || pressed;
}

void menu_button(const char* name, std::string_view text, const Draw& items) {
  if (blank_button(name, button_width(text) + px(14), false)) ImGui::OpenPopup(name);
  Box box = last_item();
  landmark(name, box);
  triangle({box.cut_right(px(20)).x + px(6), box.center().y}, {0, px(4)}, text_color());
  label(box.columns(px(10) / box.width, 1), text, {text_color()});
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  if (!ImGui::IsPopupOpen(name)) return;
  const bool leftwards = box.x > display.x / 2;
  ImGui::SetNextWindowPos({leftwards ? last_item().right() : box.x, box.bottom() + px(2)}, 0,
                          {leftwards ? 1.0F : 0, 0});
  ImGui::SetNextWindowSizeConstraints({box.width, 0}, {display.x, std::max(display.y - box.bottom() - px(12), px(80))});
  if (!ImGui::BeginPopup(name)) return;
  items();
  if (ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape))) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

bool menu_item(std::string_view text, bool selected, std::string_view note) {
  const float text_room = note.empty() ? text_width(text) : std::max(text_width(text) + px(16), px(170));
  const float width = text_room + std::min(text_width(note, Font::Small), px(520)) + 1;
  ImGui::PushID(static_cast<int>(ImGui::GetCursorPosY()));
  Box box{ImGui::GetCursorScreenPos().x, ImGui::GetCursorScreenPos().y, width, px(18)};
  bool pressed = ImGui::Selectable("##item", selected, 0, {0, box.height});
  ImGui::PopID();
  if (focusable(text, selected ? ControlKind::SelectedRow : ControlKind::Row)) {
    pressed = true;
    ImGui::CloseCurrentPopup();
  }
  landmark(std::string(text), box);
  ImGui::SetCursorScreenPos(box.min());
  ImGui::Dummy({width, box.height});
  label(box.cut_left(text_room), text, {text_color()});
  label(box, note, {kDim, Font::Small});
  return pressed;
}

void same_line_if_fits(float width) {
  const float edge = ImGui::GetWindowPos().x + ImGui::GetContentRegionMax().x;
  if (last_item().right() + ImGui::GetStyle().ItemSpacing.x + width <= edge) ImGui::SameLine();
}

void legend_entry(std::string_view name, Color color) {
  Box box = reserve(text_width(name, Font::Small) + px(18), px(16));
  fill(box.cut_left(px(10)).inset(0, px(3)), color, px(2));
  box.cut_left(px(4));
  label(box, name, {kDim, Font::Small});
}

void legend(std::initializer_list<Activity> activities) {
  for (const Activity& activity : activities) {
    if (&activity != activities.begin()) same_line_if_fits(text_width(name_of(activity), Font::Small) + px(18));
    legend_entry(name_of(activity), color_of(activity));
  }
}

void wave_legend() {
  using enum Activity;
  legend({Mfma, Valu, Scalar, Lds, Memory, PipeStall, LdsStall, MemoryStall, Barrier, OtherStall});
}

void cause_list(const CauseCycles& cycles, Unit unit) {
  for (const Cause cause : ranked_causes(cycles)) {
    const double part = share(cycles.of(cause), cycles.total());
    if (part < 0.0005) break;
    Box box = reserve(0, px(16));
    label(box.cut_right(px(48)), fine_percent(part), {kText, Font::Text, Align::Right});
    meter(box.cut_right(std::max(std::min(box.width * 0.35F, box.width - px(176)), 0.0F)).inset(0, px(3)), part,
          color_of(activity_of(cause, unit)));
    label(box, describe(cause), {kDim});
  }
}

void pane(const char* name, const Draw& content, ImVec2 size, ImGuiWindowFlags flags) {
  ImGui::PushStyleColor(ImGuiCol_ChildBg, kSurface);
  const bool visible = ImGui::BeginChild(name, size, false, flags | ImGuiWindowFlags_AlwaysUseWindowPadding);
  ImGui::PopStyleColor();
  if (visible) {
    const TextGroup group(true);
    scroll_by_keys(name);
    content();
  }
  ImGui::EndChild();
}

Draw in_pane(const char* name, const Draw& content) {
  return [name, content] { pane(name, content); };
}

void visible_rows(std::size_t count, float height, const std::function<void(int)>& draw_row) {
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(count), height > 0 ? height : -1);
  while (clipper.Step()) {
    for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) draw_row(row);
  }
}

void scroll_to_row(std::size_t row, float row_height) {
  const float top = static_cast<float>(row) * row_height, room = ImGui::GetWindowHeight() - 3 * row_height;
  const float above = ImGui::GetScrollY() - top, below = top - ImGui::GetScrollY() - room;
  if (std::max(above, below) > 2 * row_height) {
    ImGui::SetScrollY(std::max(top - std::floor(room / 2 / row_height) * row_height, 0.0F));
  } else if (std::max(above, below) > 0) {
    ImGui::SetScrollY(above > 0 ? top : top - room);
  }
}

// A table gives the content an edge to wrap at, and a background as high as it turns out to be.
void card(int id, Color stripe, const Draw& content) {
  ImGui::PushID(id);
  ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(12), px(9)});
  const bool visible = ImGui::BeginTable("card", 1, ImGuiTableFlags_PadOuterX | ImGuiTableFlags_NoSavedSettings);
  if (visible) {
    ImGui::TableNextColumn();
    ImGui::TableSetBgColor(ImGuiTableBgTarget_RowBg0, rgb(0x23272F));
    const TextGroup group(false);
    content();
    ImGui::EndTable();
  }
  ImGui::PopStyleVar();
  ImGui::PopID();
  if (visible) fill(last_item().cut_left(px(3)), stripe);
}

void split_panes(const char* name, Axis axis, float& fraction, const Draw& first, const Draw& second) {
  const bool stacked = axis == Axis::Stacked;
  const ImVec2 corner = ImGui::GetCursorScreenPos(), size = size_or_rest(0, 0);
  const float length = stacked ? size.y : size.x;
  fraction = std::clamp(fraction, 0.1F, 0.9F);
  Box rest{corner.x, corner.y, size.x, size.y};
  const auto cut = [&](float amount) { return stacked ? rest.cut_top(amount) : rest.cut_left(amount); };
  const auto child = [&](const char* id, const Box& box, const Draw& content) {
    ImGui::SetCursorScreenPos(box.min());
    const ImVec2 extent{std::max(box.width, 1.0F), std::max(box.height, 1.0F)};
    if (ImGui::BeginChild(id, extent, false, ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse))
      content();
    ImGui::EndChild();
  };
  ImGui::PushID(name);
  child("first", cut(second ? std::round(length * fraction) - px(4) : length), first);
  if (!second) return ImGui::PopID();
  const Box handle = cut(px(8));
  ImGui::SetCursorScreenPos(handle.min());
  landmark(name, canvas("handle", handle.width, handle.height));
  focusable(std::string("divider of ") + name, ControlKind::Handle);
  if (last_item_has_focus()) {
    const auto held = [](int key, int other) { return ImGui::IsKeyPressed(key) || ImGui::IsKeyPressed(other); };
    fraction += 0.02F * static_cast<float>(held(GLFW_KEY_RIGHT, GLFW_KEY_DOWN) - held(GLFW_KEY_LEFT, GLFW_KEY_UP));
  }
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
    ImGui::SetMouseCursor(stacked ? ImGuiMouseCursor_ResizeNS : ImGuiMouseCursor_ResizeEW);
    fill(handle.inset(px(3), px(3)), kAccent);
  }
  const ImVec2 mouse = ImGui::GetMousePos();
  if (ImGui::IsItemActive()) fraction = (stacked ? mouse.y - corner.y : mouse.x - corner.x) / length;
  child("second", rest, second);
  ImGui::PopID();
}

bool choice(int& chosen, std::initializer_list<std::string_view> names) {
  const int before = chosen;
  for (int index = 0; const std::string_view name : names) {
    if (index > 0) ImGui::SameLine(0, px(2));
    if (button(name, {}, index == before)) chosen = index;
    ++index;
  }
  return chosen != before;
}

void copyable(std::string_view text) {
  const std::string owned(text);
  ImGui::PushID(owned.c_str());
  if (button("Copy")) copy_text(owned);
  ImGui::PopID();
  ImGui::SameLine();
  paragraph(text, kText, Font::SmallMono);
}

void empty_state(std::string_view title, std::string_view advice, const Draw& more) {
  pane("empty", [&] {
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const float width = std::min(room.x, px(680));
    ImGui::SetCursorPos({std::round((ImGui::GetWindowWidth() - width) / 2), std::round(room.y * (more ? 0.1F : 0.3F))});
    if (ImGui::BeginChild("text", {width, 0})) {
      paragraph(title, kText, Font::Large);
      gap();
      paragraph(advice, kDim);
      gap();
      if (more) more();
    }
    ImGui::EndChild();
  });
}

void dialog(const char* name, bool& open, ImVec2 size, const Draw& content) {
  if (open && !ImGui::IsPopupOpen(name)) ImGui::OpenPopup(name);
  if (!ImGui::IsPopupOpen(name)) return;
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({display.x / 2, display.y / 2}, 0, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({std::min(px(size.x), display.x * 0.96F), std::min(px(size.y), display.y * 0.96F)});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(8));
  const bool visible = ImGui::BeginPopupModal(
      name, nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoSavedSettings);
  ImGui::PopStyleVar();
  if (!visible) return;
  const bool has_menu = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopupId);
  const TextGroup group(true);
  content();
  offer_copying();
  if (ImGui::IsWindowAppearing()) landmarks().clear();  // It is not in its place until the next frame.
  if (ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape)) && !has_menu) open = false;
  if (!open) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

std::map<std::string, ImVec2>& landmarks() {
  static std::map<std::string, ImVec2> places;
  return places;
}

void landmark(std::string name, const Box& box) { landmarks().try_emplace(std::move(name), box.center()); }

}  // namespace cdnasim::gui
