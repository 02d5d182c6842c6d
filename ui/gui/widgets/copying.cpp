#include "ui/gui/widgets/copying.h"

#include <algorithm>

#include <imgui_internal.h>

#include "ui/gui/widgets/focus.h"
#include "ui/gui/widgets/transcript.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {
namespace {

/// What the menu offers is fixed when it opens, since the text may change under it.
struct CopyChoices {
  std::vector<std::pair<std::string_view, std::string>> texts;
  std::vector<std::string> tables;
};

CopyChoices copy_choices;
std::string last_copied;

float distance_to(const Box& box, ImVec2 point) {
  const auto outside = [](float at, float low, float high) { return std::max({low - at, at - high, 0.0F}); };
  return outside(point.x, box.x, box.right()) + 100 * outside(point.y, box.y, box.bottom());
}

/// Null if the window has no text.
const DrawnText* text_nearest(ImGuiID window, ImVec2 point) {
  const DrawnText* nearest = nullptr;
  for (const DrawnText& piece : drawn_texts()) {
    if (piece.window == window &&
        (nearest == nullptr || distance_to(piece.box, point) < distance_to(nearest->box, point)))
      nearest = &piece;
  }
  return nearest;
}

const DrawnText* text_near_mouse() {
  return GImGui->HoveredWindow != nullptr ? text_nearest(GImGui->HoveredWindow->ID, ImGui::GetMousePos()) : nullptr;
}

const DrawnText* text_under_mouse() {
  const DrawnText* piece = text_near_mouse();
  return piece != nullptr && piece->box.contains(ImGui::GetMousePos()) ? piece : nullptr;
}

std::string row_of(const DrawnText& of) {
  return text_where([&](const DrawnText& piece) {
    return piece.window == of.window && std::abs(piece.box.center().y - of.box.center().y) <= px(4);
  });
}

std::string section_of(const DrawnText& of) {
  return text_where([&](const DrawnText& piece) { return piece.section == of.section && piece.layer == of.layer; });
}

std::string pane_of(const DrawnText& of) {
  return text_where([&](const DrawnText& piece) { return piece.pane == of.pane && piece.layer == of.layer; });
}

CopyChoices choices_at(const DrawnText& piece) {
  CopyChoices choices{.tables = tables_on_show(piece.pane)};
  for (const auto& choice : {std::pair<std::string_view, std::string>("Copy", piece.text),
                             {"Copy the row", row_of(piece)},
                             {"Copy the section", section_of(piece)},
                             {"Copy the pane", pane_of(piece)}}) {
    if (choices.texts.empty() || choices.texts.back().second != choice.second) choices.texts.push_back(choice);
  }
  return choices;
}

}  // namespace

void copy_text(const std::string& text) {
  ImGui::SetClipboardText(text.c_str());
  last_copied = text;
}

const std::string& copied_text() { return last_copied; }

std::string pointed_text() {
  const Control* control = focused_control();
  const DrawnText* piece =
      control != nullptr ? text_nearest(control->window, control->box.center()) : text_under_mouse();
  if (piece == nullptr) return {};
  if (control == nullptr) return piece->text;
  if (control->kind == ControlKind::Scroller) return pane_of(*piece);
  return control->kind == ControlKind::Button ? section_of(*piece) : row_of(*piece);
}

void offer_copying(const std::function<void(const Sheet&)>& save_table) {
  if (popup_layer() == GImGui->OpenPopupStack.Size) {
    const DrawnText* piece = text_under_mouse();
    if (piece != nullptr && piece->cut && !shows_tooltip())
      tooltip([&] { paragraph(piece->text, kText, piece->font); });
    piece = text_near_mouse();
    if (piece != nullptr && ImGui::IsMouseReleased(ImGuiMouseButton_Right) && !was_dragged(ImGuiMouseButton_Right)) {
      copy_choices = choices_at(*piece);
      ImGui::OpenPopup("copying");
    }
  }
  if (!ImGui::BeginPopup("copying")) return;
  for (const auto& [name, text] : copy_choices.texts) {
    if (menu_item(name, false, name == "Copy" ? text : "")) copy_text(text);
  }
  for (const std::string& table : copy_choices.tables) {
    if (menu_item("Copy as CSV", false, table))
      request_table(table, [](const Sheet& all) { copy_text(csv_text(all)); });
    if (save_table && menu_item("Export as CSV…", false, table)) request_table(table, save_table);
  }
  if (ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape))) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace cdnasim::gui
