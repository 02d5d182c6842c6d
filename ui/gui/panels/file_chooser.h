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

 private:
  void begin();
  void enter(const std::filesystem::path& folder);
  void draw_entries();
  void draw_buttons();
  void choose(const std::filesystem::path& path);

  FilePurpose purpose_ = FilePurpose::Open;
  bool open_ = false;
  bool wants_focus_ = false;
  std::filesystem::path folder_;
  std::vector<FolderEntry> entries_;
  std::string name_;
  std::string problem_;
};

}  // namespace cdnasim::gui
