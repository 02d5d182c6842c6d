#include "ui/gui/panels/file_chooser.h"

#include "sim/formats/thread_trace/thread_trace.h"
#include "ui/gui/state/file_tasks.h"

namespace cdnasim::gui {
namespace {

namespace fs = std::filesystem;

fs::file_type type_of(const fs::path& path) {
  std::error_code missing;
  return fs::status(path, missing).type();
}

}  // namespace

void FileChooser::draw() {
  if (workspace().wanted_file || workspace().wanted_task) begin();
  dialog("file", open_, {760, to_write_.empty() ? 520.0F : 170}, [&] {
    if (!to_write_.empty()) return draw_question();
    heading(task_.title, task_.note);
    if (button("Up")) enter(folder_.parent_path());
    ImGui::SameLine();
    label(reserve(0, ImGui::GetFrameHeight()), folder_.string(), {kDim, Font::SmallMono});
    if (!problem_.empty()) paragraph(problem_, kBad);
    if (!problem_.empty()) landmark("problem", last_item());
    pane("entries", [&] { draw_entries(); }, {0, -2 * ImGui::GetFrameHeightWithSpacing() - px(2)});
    if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
    if (text_field("file name", name_, "a name or a whole path", 0, true)) {
      follow(folder_ / name_);
      wants_focus_ = true;
    }
    draw_buttons();
  });
}

void FileChooser::begin() {
  purpose_ = std::exchange(workspace().wanted_file, std::nullopt);
  std::optional<FileTask> task =
      purpose_ ? task_for(*purpose_, workspace()) : std::exchange(workspace().wanted_task, {});
  if (!task) return;
  task_ = std::move(*task);
  open_ = wants_focus_ = true;
  to_write_.clear();
  const fs::path suggested = writes() ? task_.suggestion : folder_ / "";
  enter(suggested.has_parent_path() ? suggested.parent_path() : ".");
  name_ = suggested.filename().string();
}

void FileChooser::enter(const fs::path& folder) {
  try {
    entries_ = list_folder(folder);
    std::error_code unreadable;
    folder_ = fs::canonical(folder, unreadable);
    if (!writes() || type_of(folder_ / name_.substr(name_.rfind('/') + 1)) == fs::file_type::directory) name_.clear();
    problem_.clear();
  } catch (const InputError& error) {
    problem_ = error.what();
  }
}

void FileChooser::draw_entries() {
  std::optional<FolderEntry> opened;
  visible_rows(entries_.size(), 0, [&](int index) {
    const FolderEntry& entry = entries_[index];
    Box box;
    const bool pressed = row_button(index, entry.name == name_, box);
    if (pressed && (!writes() || !entry.folder)) name_ = entry.name;
    const bool by_key = pressed && !ImGui::IsMouseReleased(ImGuiMouseButton_Left);
    if (by_key || (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left))) opened = entry;
    label(box, entry.folder ? entry.name + "/" : entry.name, {entry.folder ? kAccent : kText});
  });
  if (opened && (opened->folder || !writes())) follow(folder_ / opened->name);
}

void FileChooser::follow(const fs::path& path) {
  if (type_of(path) != fs::file_type::directory) return choose(path);
  const bool is_input = !writes() && task_.takes_folders && (is_thread_trace(path) || is_profile(path));
  is_input ? choose(path) : enter(path);
}

void FileChooser::draw_buttons() {
  const fs::path path = name_.empty() ? folder_ : folder_ / name_;
  const bool folder = type_of(path) == fs::file_type::directory;
  ImGui::BeginDisabled((writes() || !task_.takes_folders) && folder);
  if (button(writes() ? "Save" : folder ? "Open this folder" : "Open this file", {}, true)) choose(path);
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (button("Cancel")) open_ = false;
}

// No button has the focus at first, so that an Enter too many replaces nothing.
void FileChooser::draw_question() {
  heading("Replace what is there?");
  for (const SavedFile& file : to_write_) {
    if (!file.copy_of.empty()) continue;
    paragraph(file.path.string() + (file.replaces ? " exists, and will be replaced." : " will be written."),
              file.replaces ? kWarning : kDim);
  }
  gap();
  if (button("Replace")) write();
  ImGui::SameLine();
  if (button("Choose another name", {}, true)) to_write_.clear();
}

void FileChooser::choose(const fs::path& path) {
  if (!writes()) {
    open_ = false;
    return task_.open(path);
  }
  try {
    problem_.clear();
    to_write_ = task_.files(path);
    if (std::ranges::none_of(to_write_, &SavedFile::replaces)) write();
  } catch (const std::runtime_error& error) {
    problem_ = error.what();
  }
}

void FileChooser::write() {
  try {
    task_.write(std::exchange(to_write_, {}));
    open_ = false;
  } catch (const InputError& error) {
    problem_ = error.what();
  }
}

}  // namespace cdnasim::gui
