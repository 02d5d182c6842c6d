#include "ui/gui/widgets/fields.h"

#include <imgui_stdlib.h>

#include "ui/gui/widgets/focus.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {
namespace {

constexpr const char* kFieldLabel = "##field";

/// `draw` makes one item of Dear ImGui's with kFieldLabel.
bool typed_field(const char* name, Font font, const std::function<bool()>& draw) {
  ImGui::PushID(name);
  ImGui::PushFont(font_of(font));
  const bool changed = draw();
  focusable(name, ControlKind::Field, {}, ImGui::GetID(kFieldLabel));
  ImGui::PopFont();
  ImGui::PopID();
  landmark(name, last_item());
  return changed;
}

}  // namespace

bool text_field(const char* name, std::string& text, const char* hint_text, float width, bool on_enter) {
  return typed_field(name, Font::Mono, [&] {
    ImGui::SetNextItemWidth(width > 0 ? width : -1);
    return ImGui::InputTextWithHint(kFieldLabel, hint_text, &text, on_enter ? ImGuiInputTextFlags_EnterReturnsTrue : 0);
  });
}

void lines_field(const char* name, std::string& text, float height) {
  typed_field(name, Font::Mono, [&] { return ImGui::InputTextMultiline(kFieldLabel, &text, {-1, height}); });
}

bool stepper(const char* name, int& value) {
  const int before = value;
  typed_field(name, Font::Text, [&] {
    ImGui::SetNextItemWidth(px(52));
    return ImGui::InputInt(kFieldLabel, &value, 0);
  });
  ImGui::PushID(name);
  for (const auto& [sign, step] : {std::pair("−", -1), {"+", 1}}) {
    ImGui::SameLine(0, px(2));
    if (button(sign)) value += step;
  }
  ImGui::PopID();
  ImGui::SameLine();
  caption(name, kText);
  return value != before;
}

bool slider(const char* name, int& value, int least, int most) {
  return typed_field(name, Font::Text, [&] {
    ImGui::SetNextItemWidth(-1);
    return ImGui::SliderInt(kFieldLabel, &value, least, most, "%d", ImGuiSliderFlags_AlwaysClamp);
  });
}

bool checkbox(std::string_view text, bool& value, std::string_view hint_text) {
  const std::string name(text);
  ImGui::BeginGroup();
  ImGui::PushID(name.c_str());
  bool changed = ImGui::Checkbox("##box", &value);
  ImGui::PopID();
  landmark(name, last_item());
  if (focusable(text, ControlKind::Button, hint_text)) {
    value = !value;
    changed = true;
  }
  hint(hint_text);
  ImGui::SameLine();
  caption(text, kText);
  ImGui::EndGroup();
  return changed;
}

bool disclosure(std::string_view text) {
  const std::string name(text);
  ImGui::PushID(name.c_str());
  bool& open = *ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID("open"));
  Box box;
  if (row_button(0, false, box)) open = !open;
  ImGui::PopID();
  landmark(name, box);
  triangle(box.cut_left(px(16)).center(), open ? ImVec2{0, px(4)} : ImVec2{px(4), 0}, kDim);
  label(box, text);
  return open;
}

}  // namespace cdnasim::gui
