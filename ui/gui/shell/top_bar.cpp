#include "ui/gui/shell/top_bar.h"

#include "model/machine/machine_file.h"
#include "sim/support/installation.h"
#include "ui/gui/panels/program_panel.h"
#include "ui/gui/shell/commands.h"

namespace cdnasim::gui {

TopBar::TopBar(Workspace& workspace)
    : Panel(workspace), examples_(find_examples(data_folder() / "kernels")), products_(product_names()) {}

void TopBar::draw() {
  if (button(
          "Open…",
          "A launch file, HIP, assembly, a code object, a trace, a schedule or a profile (Ctrl+O). Or drop it here."))
    workspace().wanted_file = FilePurpose::Open;
  ImGui::SameLine();
  if (button("Run a program…", "Run a whole HIP program, and list its launches (Ctrl+R)"))
    workspace().wants_program_form = true;
  ImGui::SameLine();
  menu_button("share", "Save", [&] {
    for (const NamedCommand& command : export_commands(workspace())) {
      if (menu_item(command.name, false, command.note)) command.run();
    }
  });
  ImGui::SameLine();
  const std::string gpu = workspace().has_run() ? result().gpu : "GPU";
  const float right = button_width(gpu) + button_width("Undo") + button_width("Redo") + button_width("Try a change") +
                      button_width("Commands") + button_width("Help") + px(14 + 5 * 8);
  if (ImGui::BeginChild("examples",
                        {std::max(ImGui::GetContentRegionAvail().x - right - px(8), 1.0F), ImGui::GetFrameHeight()},
                        false, ImGuiWindowFlags_NoScrollbar))
    draw_examples();
  ImGui::EndChild();
  ImGui::SameLine();
  ImGui::BeginDisabled(!workspace().has_run());
  menu_button("gpu", gpu, [&] {
    for (const std::string& product : products_) {
      if (menu_item(product, product == gpu)) session().set_gpu(product);
    }
  });
  ImGui::SameLine();
  ImGui::BeginDisabled(session().position() == 0);
  if (button("Undo", "Ctrl+Z")) session().undo();
  ImGui::EndDisabled();
  ImGui::SameLine();
  ImGui::BeginDisabled(session().position() + 1 >= std::ssize(session().steps()));
  if (button("Redo", "Ctrl+Y")) session().redo();
  ImGui::EndDisabled();
  ImGui::SameLine();
  float& shows_changes = workspace().preferences.number("show changes", 0);
  if (button("Try a change", "Defines, what-ifs and machine values (T)", shows_changes != 0))
    shows_changes = shows_changes == 0;
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (button("Commands", "Find any command by its name (Ctrl+P)")) workspace().wants_palette = true;
  ImGui::SameLine();
  if (button("Help", "Keys and mouse (F1)")) workspace().wants_help = true;
}

// The examples beside the open one, or the kernels of a program, are a click away, and the rest are in the menu.
void TopBar::draw_examples() const {
  const auto input = workspace().has_run() ? session().variant().source->request.input : "";
  const auto in_group = [&](std::string_view group) {
    return std::ranges::equal_range(examples_, group, {},
                                    [](const Example& example) -> std::string_view { return example.group; });
  };
  const auto items = [&](std::string_view group) {
    for (const Example& example : in_group(group)) {
      if (menu_item(example.file.stem().string(), example.file == input, example.summary))
        workspace().open(example.file);
    }
  };
  menu_button("examples", "Examples", [&] {
    items("");
    ImGui::Separator();
    for (std::string_view group; const Example& example : examples_) {
      if (std::exchange(group, example.group) == example.group || !disclosure(group)) continue;
      ImGui::Indent();
      items(group);
      ImGui::Unindent();
    }
  });
  if (workspace().program()) {
    ImGui::SameLine();
    return draw_program_shortcuts(workspace());
  }
  const auto open = std::ranges::find(examples_, input, &Example::file);
  if (open == examples_.end() && workspace().has_run()) return;
  ImGui::PushStyleColor(ImGuiCol_Button, kSurface);
  auto shown = in_group(open == examples_.end() ? "" : open->group);
  if (open != examples_.end()) {  // The first ones give way, so that the open one and the next are in sight.
    auto first = std::min(open + 2, shown.end());
    for (float room = ImGui::GetWindowWidth() - last_item().width; first != shown.begin(); --first) {
      room -= button_width((first - 1)->file.stem().string()) + px(4);
      if (room < 0) break;
    }
    shown = {std::min(first, open), shown.end()};
  }
  for (const Example& example : shown) {
    const std::string name = example.file.stem().string();
    ImGui::SameLine(0, px(4));
    if (ImGui::GetContentRegionAvail().x < button_width(name)) break;
    if (button(name, example.summary, example.file == input)) workspace().open(example.file);
  }
  ImGui::PopStyleColor();
}

}  // namespace cdnasim::gui
