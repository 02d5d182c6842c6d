#pragma once

#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// A program's kernels and launches, and what it and cdnasim had to say.
class ProgramPanel : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

 private:
  void draw_absence() const;
  void draw_title() const;
  void draw_kernels() const;
  void draw_launches() const;
  void draw_advice() const;
  void draw_remarks() const;
  void draw_printed() const;
  void show(std::optional<std::size_t> timed) const;
  const ProfiledProgram& program() const { return *shown_; }

  std::shared_ptr<const ProfiledProgram> shown_;  // A button may close the program in the middle of a frame.
  std::uint64_t shown_count_ = 0;
};

/// For the top bar: all launches in a menu, and a button for each of the hottest kernels.
void draw_program_shortcuts(Workspace& workspace);

}  // namespace cdnasim::gui
