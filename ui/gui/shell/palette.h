#pragma once

#include "ui/gui/panels/panel.h"
#include "ui/gui/shell/commands.h"

namespace cdnasim::gui {

/// Finds a command by some words of its name, and runs it.
class Palette : public Panel {
 public:
  /// Keeps a reference to `examples`.
  Palette(Workspace& workspace, const std::vector<Example>& examples) : Panel(workspace), examples_(examples) {}
  void draw() override;

 private:
  /// Returns whether one was clicked.
  bool draw_found(bool reveals);

  const std::vector<Example>& examples_;
  bool open_ = false;
  std::string query_;
  std::vector<NamedCommand> all_, found_;
  int chosen_ = 0;
  std::function<void()> due_;  // It runs once the palette has closed, since it may open another dialog.
};

}  // namespace cdnasim::gui
