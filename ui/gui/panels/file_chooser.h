#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ui/gui/panels/panel.h"
#include "ui/gui/state/browse.h"

namespace cdnasim::gui {

/// The dialog that answers Workspace::wanted_file.
class FileChooser : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

  bool is_open() const { return open_ || workspace().wanted_file; }
  bool saves() const {
    return workspace().wanted_file == FilePurpose::Save || (open_ && purpose_ == FilePurpose::Save);
  }

 private:
  void begin();
  void enter(const std::filesystem::path& folder);
  void draw_entries();
  void draw_buttons();
  void draw_question();
  void choose(const std::filesystem::path& path);
  void write();

  FilePurpose purpose_ = FilePurpose::Open;
  bool open_ = false;
  bool wants_focus_ = false;
  std::filesystem::path folder_;
  std::vector<FolderEntry> entries_;
  std::string name_;
  std::string problem_;
  std::vector<SavedFile> to_write_;  // While the user is asked about replacing them.
};

}  // namespace cdnasim::gui
