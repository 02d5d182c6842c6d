#include "ui/gui/panels/file_chooser.h"

namespace cdnasim::gui {
namespace {

namespace fs = std::filesystem;

struct Wording {
  std::string_view title, accepts;
};

constexpr std::array<Wording, 3> kWordings{{
    {"Open", "a launch file, HIP, assembly, a code object, a trace, a schedule or a folder"},
    {"Open a measurement", "a measurement file, a profiler's CSV, or a folder of either or of a thread trace"},
    {"Save as", "the assembly or schedule as it is now"},
}};

fs::file_type type_of(const fs::path& path) {
  std::error_code missing;
  return fs::status(path, missing).type();
}

}  // namespace

void FileChooser::draw() {
  if (workspace().wanted_file) begin();
  dialog("file", open_, {760, 520}, [&] {
    const Wording& wording = kWordings[static_cast<int>(purpose_)];
    heading(wording.title, wording.accepts);
    if (button("Up")) enter(folder_.parent_path());
    ImGui::SameLine();
    label(reserve(0, ImGui::GetFrameHeight()), problem_.empty() ? folder_.string() : problem_,
          {problem_.empty() ? kDim : kBad, Font::SmallMono});
    pane("entries", [&] { draw_entries(); }, {0, -2 * ImGui::GetFrameHeightWithSpacing() - px(2)});
    if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
    if (text_field("file name", name_, "a name or a whole path", 0, true)) {
      type_of(folder_ / name_) == fs::file_type::directory ? enter(folder_ / name_) : choose(folder_ / name_);
      wants_focus_ = true;
    }
    draw_buttons();
  });
}

void FileChooser::begin() {
  purpose_ = *std::exchange(workspace().wanted_file, std::nullopt);
  if (purpose_ == FilePurpose::Save && !workspace().has_run()) return;
  open_ = wants_focus_ = true;
  const fs::path suggested = purpose_ == FilePurpose::Save ? session().default_save_path() : folder_ / "";
  enter(suggested.has_parent_path() ? suggested.parent_path() : ".");
  name_ = suggested.filename().string();
}

void FileChooser::enter(const fs::path& folder) {
  try {
    entries_ = list_folder(folder);
    std::error_code unreadable;
    folder_ = fs::canonical(folder, unreadable);
    if (purpose_ != FilePurpose::Save ||
        type_of(folder_ / name_.substr(name_.rfind('/') + 1)) == fs::file_type::directory)
      name_.clear();
    problem_.clear();
  } catch (const InputError& error) {
    problem_ = error.what();
  }
}

void FileChooser::draw_entries() {
  std::optional<FolderEntry> opened;
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(entries_.size()));
  while (clipper.Step()) {
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
      const FolderEntry& entry = entries_[index];
      Box box;
      if (row_button(index, entry.name == name_, box) && (purpose_ != FilePurpose::Save || !entry.folder))
        name_ = entry.name;
      if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) opened = entry;
      label(box, entry.folder ? entry.name + "/" : entry.name, {entry.folder ? kAccent : kText});
    }
  }
  if (!opened) return;
  if (opened->folder) return enter(folder_ / opened->name);
  if (purpose_ != FilePurpose::Save) choose(folder_ / opened->name);
}

void FileChooser::draw_buttons() {
  const fs::path path = name_.empty() ? folder_ : folder_ / name_;
  const fs::file_type type = type_of(path);
  const bool saves = purpose_ == FilePurpose::Save, folder = type == fs::file_type::directory;
  ImGui::BeginDisabled(saves && folder);
  if (button(saves    ? (type == fs::file_type::regular ? "Replace" : "Save")
             : folder ? "Open this folder"
                      : "Open this file",
             {}, true))
    choose(path);
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (button("Cancel")) open_ = false;
}

void FileChooser::choose(const fs::path& path) {
  open_ = false;
  switch (purpose_) {
    case FilePurpose::Open: return workspace().open(path);
    case FilePurpose::Save: return session().save(path);
    case FilePurpose::Measurement: workspace().validation.against = path;
  }
}

}  // namespace cdnasim::gui
