#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ui/gui/panels/panel.h"
#include "ui/gui/state/browse.h"

namespace cdnasim::gui {

/// The dialog that answers Workspace::wanted_file and wanted_task.
class FileChooser : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

  bool is_open() const { return open_ || workspace().wanted_file || workspace().wanted_task; }

  /// Whether it is open, or about to open, to save the edits.
  bool saves() const {
    const std::optional<FilePurpose> purpose = open_ ? purpose_ : workspace().wanted_file;
    return purpose == FilePurpose::Save || purpose == FilePurpose::Workspace;
  }

 private:
  bool writes() const { return task_.files != nullptr; }
  void begin();
  void enter(const std::filesystem::path& folder);

  /// Enters a folder, unless that is itself a trace or a profile, and chooses anything else.
  void follow(const std::filesystem::path& path);
  void draw_entries();
  void draw_buttons();
  void draw_question();
  void choose(const std::filesystem::path& path);
  void write();

  std::optional<FilePurpose> purpose_;
  FileTask task_;
  bool open_ = false;
  bool wants_focus_ = false;
  std::filesystem::path folder_;
  std::vector<FolderEntry> entries_;
  std::string name_;
  std::string problem_;
  std::vector<SavedFile> to_write_;  // While the user is asked about replacing them.
};

}  // namespace cdnasim::gui
