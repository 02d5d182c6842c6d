#pragma once

#include <array>
#include <memory>
#include <string>

#include "ui/gui/panels/file_chooser.h"
#include "ui/gui/shell/palette.h"
#include "ui/gui/shell/top_bar.h"

namespace cdnasim::gui {

/// Everything inside the window. It needs a Dear ImGui context, but no display.
class App : public Panel {
 public:
  explicit App(Workspace& workspace);

  /// Between ImGui::NewFrame and ImGui::Render.
  void draw() override;

  /// Shown until it is dismissed.
  void notify(std::string notice) { notice_ = std::move(notice); }

 private:
  void follow_keys() const;
  void draw_tabs() const;
  void draw_messages();
  void draw_view() const;
  void draw_dialogs();

  std::array<std::unique_ptr<Panel>, kViewNames.size()> views_;
  std::unique_ptr<Panel> changes_, launch_form_, program_form_;
  FileChooser file_chooser_;
  TopBar top_bar_;
  Palette palette_;
  std::string notice_;
};

}  // namespace cdnasim::gui
