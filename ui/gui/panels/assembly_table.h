#pragma once

#include <string>
#include <vector>

#include "ui/gui/panels/assembly_columns.h"
#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// The instructions with their figures, loops and arrows. They can be sorted, edited in place and dragged.
class AssemblyTable : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

  void begin_edit();

  /// Selects the instruction that is this many rows further down.
  void step(int rows);
  void highlight(std::string_view query) { query_ = lower_case(trim(query)); }

 private:
  /// The column that the rows are sorted by, negative if the smallest come first; 0 for the program's order.
  int& sorted_by() const { return workspace().page("assembly order"); }
  void sort();
  void draw_header(float width);
  void draw_row(InstructionIndex index);
  void take_mouse(InstructionIndex index);
  void draw_text(InstructionIndex index);
  void draw_figure(CodeColumn column, InstructionIndex index) const;
  void draw_share(Box box, InstructionIndex index, double part) const;

  /// `first_row` is the gutter's cell in row 0, which may be far off the screen.
  void draw_gutter(const Box& first_row) const;
  void reveal_selection();

  std::vector<InstructionIndex> order_;
  std::vector<std::size_t> row_of_;
  std::tuple<std::uint64_t, const Run*, int> sorted_for_{};
  std::size_t longest_ = 0;  // The letters of the longest instruction.
  Font font_ = Font::Mono;
  std::string query_;
  std::pair<std::uint64_t, InstructionIndex> revealed_{};  // The run and instruction that were last scrolled to.
  InstructionIndex editing_ = kNoInstruction;
  bool edit_starts_ = false;
  std::string edit_text_;
};

}  // namespace cdnasim::gui
