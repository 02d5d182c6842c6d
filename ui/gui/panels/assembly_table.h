#pragma once

#include <string>

#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// The instructions with their figures, loops and arrows. They can be edited in place and dragged.
class AssemblyTable : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

  void begin_edit();
  void highlight(std::string_view query) { query_ = lower_case(trim(query)); }

 private:
  void draw_header(float width) const;
  void draw_row(InstructionIndex index);
  void take_mouse(InstructionIndex index);
  void draw_text(InstructionIndex index);
  void draw_figures(InstructionIndex index) const;

  /// `first_row` is the gutter's cell in row 0, which may be far off the screen.
  void draw_gutter(const Box& first_row) const;
  void reveal_selection();

  std::string query_;
  std::pair<std::uint64_t, InstructionIndex> revealed_{};  // The run and instruction that were last scrolled to.
  InstructionIndex editing_ = kNoInstruction;
  bool edit_starts_ = false;
  std::string edit_text_;
};

/// Scrolls the current window, if need be, so that a row of equal rows is in sight.
void scroll_to_row(std::size_t row, float row_height);

}  // namespace cdnasim::gui
