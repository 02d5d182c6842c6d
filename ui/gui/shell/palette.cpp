#include "ui/gui/shell/palette.h"

#include <GLFW/glfw3.h>

namespace cdnasim::gui {

void Palette::draw() {
  if (due_) std::exchange(due_, nullptr)();
  const bool opens = std::exchange(workspace().wants_palette, false);
  if (opens) {
    found_ = all_ = all_commands(workspace(), examples_);
    query_.clear();
    chosen_ = 0;
    open_ = true;
  }
  dialog("commands", open_, {820, 440}, [&] {
    if (opens) ImGui::SetKeyboardFocusHere();
    const std::string before = query_;
    const bool entered = text_field("command", query_, "A command, NAME=VALUE, or a line's number", 0, true);
    if (query_ != before) {
      found_ = commands_for(query_, all_, workspace());
      chosen_ = 0;
    }
    const int step = ImGui::IsKeyPressed(GLFW_KEY_DOWN) - ImGui::IsKeyPressed(GLFW_KEY_UP);
    chosen_ = std::max(std::min(chosen_ + step, static_cast<int>(found_.size()) - 1), 0);
    if (!draw_found(opens || step != 0 || query_ != before) && !entered) return;
    if (!found_.empty()) due_ = found_[chosen_].run;
    open_ = false;
  });
}

bool Palette::draw_found(bool reveals) {
  bool clicked = false;
  if (found_.empty()) paragraph("No command has these words.", kDim);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), 0});
  if (ImGui::BeginChild("found")) {
    visible_rows(found_.size(), px(24), [&](int row) {
      Box box;
      if (row_button(row, row == chosen_, box, px(24))) {
        chosen_ = row;
        clicked = true;
      }
      box = box.inset(px(6), 0);
      box.cut_left(std::max(label(box, found_[row].name) + px(16), px(290)));
      label(box, found_[row].note, {kDim, Font::Small});
    });
    if (reveals) scroll_to_row(chosen_, px(24));
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
  return clicked;
}

}  // namespace cdnasim::gui
