#include "ui/gui/panels/launch_fields.h"

#include "sim/launch/element_type.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {
namespace {

/// In the order of BufferSpec::Fill.
constexpr std::string_view kFillNames[] = {"zeros", "random", "its index", "a constant", "a .npy file"};

void type_menu(ElementType& type) {
  menu_button("type", name_of(type), [&] {
    for (const std::string& name : element_type_names()) {
      if (menu_item(name, name == name_of(type))) type = *find_element_type(name);
    }
  });
}

void draw_data(ArgumentDraft& argument, Workspace& workspace) {
  BufferSpec::Fill& chosen = argument.given.buffer->fill;
  menu_button("data", kFillNames[static_cast<int>(chosen)], [&] {
    for (int kind = 0; kind < std::ssize(kFillNames); ++kind) {
      if (!menu_item(kFillNames[kind], kind == static_cast<int>(chosen))) continue;
      if ((chosen == BufferSpec::Fill::File) != (static_cast<BufferSpec::Fill>(kind) == BufferSpec::Fill::File))
        argument.data.clear();
      chosen = static_cast<BufferSpec::Fill>(kind);
    }
  });
  landmark("data of " + argument.name, last_item());
  if (chosen != BufferSpec::Fill::Constant && chosen != BufferSpec::Fill::File) return;
  ImGui::SameLine();
  const bool is_file = chosen == BufferSpec::Fill::File;
  text_field(("fill of " + argument.name).c_str(), argument.data, is_file ? "its path" : "its value",
             px(is_file ? 200 : 90));
  if (!is_file) return;
  ImGui::SameLine();
  if (!button("Browse…")) return;
  workspace.wanted_task = {"Choose the data of " + argument.name, "a NumPy .npy file",
                           [&argument](const std::filesystem::path& path) { argument.data = path; }, false};
}

void draw_argument(ArgumentDraft& argument, Workspace& workspace) {
  const float left = ImGui::GetCursorPosX();
  label(reserve(px(150), ImGui::GetFrameHeight()), argument.name, {kText, Font::Mono});
  hint(argument.use);
  ImGui::SameLine();
  std::optional<BufferSpec>& buffer = argument.given.buffer;
  if (!buffer && argument.given.is_address()) return caption("points to " + argument.given.pointer.target);
  type_menu(buffer ? buffer->type : argument.given.type);
  ImGui::SameLine(left + px(266));
  ImGui::BeginDisabled(buffer && buffer->fill == BufferSpec::Fill::File);
  text_field(argument.name.c_str(), argument.amount, buffer ? "count" : "value", px(120));
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (buffer) {
    caption("elements of");
    ImGui::SameLine();
    draw_data(argument, workspace);
    ImGui::SameLine();
  }
  label(reserve(0, ImGui::GetFrameHeight()), argument.use, {kFaint, Font::Small});
}

}  // namespace

void option_note(std::string_view option) {
  ImGui::SameLine();
  caption(option, kFaint, Font::SmallMono);
}

void option_field(const char* name, std::string& text, const char* example, std::string_view option, float width) {
  label(reserve(px(160), ImGui::GetFrameHeight()), name, {kDim});
  ImGui::SameLine();
  text_field(name, text, example, px(width));
  option_note(option);
}

void draw_launch_fields(LaunchDraft& draft, Workspace& workspace, float room_below) {
  option_field("grid, in workgroups", draft.grid, "x, y, z", "--grid", 170);
  ImGui::SameLine(px(450));
  option_field("dynamic LDS, in bytes", draft.dynamic_lds, "", "--lds", 120);
  option_field("block, in threads", draft.block, "x, y, z", "--block", 170);
  if (draft.snippet) {
    ImGui::SameLine(px(450));
    option_field("trips of its loop", draft.trips, "", "--trips; 0 follows its branches", 60);
    heading("Initial registers", "one on each line, such as v1=lane*16 (--register)");
    return lines_field("registers", draft.registers, -room_below);
  }
  heading("Arguments", draft.guessed ? "these are guesses, so fill in the real sizes (--arg)" : "(--arg)");
  pane("arguments",
       [&] {
         if (draft.arguments.empty()) paragraph("The kernel takes none.", kDim);
         for (int id = 0; ArgumentDraft& argument : draft.arguments) {
           ImGui::PushID(id++);
           draw_argument(argument, workspace);
           ImGui::PopID();
         }
       },
       {0, std::max(ImGui::GetContentRegionAvail().y - room_below, px(60))});
}

}  // namespace cdnasim::gui
