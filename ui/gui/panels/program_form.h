#pragma once

#include <string>
#include <vector>

#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// Asks which program to run, and how.
class ProgramForm : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

 private:
  void begin();
  void draw_fields();
  void submit();

  bool open_ = false, wants_focus_ = false;
  std::string program_, gpu_, output_;
  std::string arguments_;  // One on each line.
  bool checks_ = false;
  std::vector<std::string> products_;
};

}  // namespace cdnasim::gui
