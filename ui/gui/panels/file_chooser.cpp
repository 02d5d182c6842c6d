#include "ui/gui/panels/file_chooser.h"

namespace cdnasim::gui {
namespace {

namespace fs = std::filesystem;

struct Wording {
  std::string_view title, accepts;
};

constexpr std::array<Wording, 4> kWordings{{
    {"Open", "a launch file, HIP, assembly, a code object, a trace, a schedule, a profile or a folder"},
    {"Open a measurement", "a measurement file, a profiler's CSV, or a folder of either or of a thread trace"},
    {"Save as", "the schedule, or the assembly and its launch; what-ifs and machine values are not saved"},
    {"Choose a program", "an executable, or HIP source that has main"},
}};

fs::file_type type_of(const fs::path& path) {
  std::error_code missing;
  return fs::status(path, missing).type();
}

}  // namespace

void FileChooser::draw() {
  if (workspace().wanted_file) begin();
  dialog("file", open_, {760, to_write_.empty() ? 520.0F : 170}, [&] {
    if (!to_write_.empty()) return draw_question();
    const Wording& wording = kWordings[static_cast<int>(purpose_)];
    heading(wording.title, wording.accepts);
    if (button("Up")) enter(folder_.parent_path());
    ImGui::SameLine();
    label(reserve(0, ImGui::GetFrameHeight()), folder_.string(), {kDim, Font::SmallMono});
    if (!problem_.empty()) paragraph(problem_, kBad);
    if (!problem_.empty()) landmark("problem", last_item());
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
  to_write_.clear();
  const fs::path suggested =
      purpose_ == FilePurpose::Save ? suggested_save_path(run(), session().variant()) : folder_ / "";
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
  visible_rows(entries_.size(), 0, [&](int index) {
    const FolderEntry& entry = entries_[index];
    Box box;
    if (row_button(index, entry.name == name_, box) && (purpose_ != FilePurpose::Save || !entry.folder))
      name_ = entry.name;
    if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) opened = entry;
    label(box, entry.folder ? entry.name + "/" : entry.name, {entry.folder ? kAccent : kText});
  });
  if (!opened) return;
  if (opened->folder) return enter(folder_ / opened->name);
  if (purpose_ != FilePurpose::Save) choose(folder_ / opened->name);
}

void FileChooser::draw_buttons() {
  const fs::path path = name_.empty() ? folder_ : folder_ / name_;
  const bool folder = type_of(path) == fs::file_type::directory;
  ImGui::BeginDisabled((saves() || purpose_ == FilePurpose::Program) && folder);
  if (button(saves() ? "Save" : folder ? "Open this folder" : "Open this file", {}, true)) choose(path);
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (button("Cancel")) open_ = false;
}

// Only a click replaces, so that an Enter too many cannot.
void FileChooser::draw_question() {
  heading("Replace what is there?");
  for (const SavedFile& file : to_write_) {
    if (!file.copy_of.empty()) continue;
    paragraph(file.path.string() + (file.replaces ? " exists, and will be replaced." : " will be written."),
              file.replaces ? kWarning : kDim);
  }
  if (run().schedule)
    paragraph("Comments are kept. Indices are written as plain lists, also where a formula gave them.", kDim);
  gap();
  if (button("Replace")) write();
  ImGui::SameLine();
  if (button("Choose another name", {}, true)) to_write_.clear();
}

void FileChooser::choose(const fs::path& path) {
  if (purpose_ != FilePurpose::Save) open_ = false;
  if (purpose_ == FilePurpose::Open) return workspace().open(path);
  if (purpose_ != FilePurpose::Save) {
    (purpose_ == FilePurpose::Program ? workspace().chosen_program : workspace().validation.against) = path;
    return;
  }
  try {
    problem_.clear();
    to_write_ = session().files_for(path);
    if (std::ranges::none_of(to_write_, &SavedFile::replaces)) write();
  } catch (const InputError& error) {
    problem_ = error.what();
  }
}

void FileChooser::write() {
  try {
    session().save(std::exchange(to_write_, {}));
    open_ = false;
  } catch (const InputError& error) {
    problem_ = error.what();
  }
}

}  // namespace cdnasim::gui
