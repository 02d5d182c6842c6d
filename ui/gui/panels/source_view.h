#pragma once

#include <string>
#include <vector>

#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// The source file of the selected instruction, with each line's share of the cycles. Long lines wrap.
/// The run must have a source.
class SourceView : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

 private:
  struct Row {
    int number = 0;  // Of its line.
    bool continues = false;
    std::string text;
  };

  void wrap(const SourceProfile& source, float width);
  void draw_row(const SourceProfile& source, int row, bool selected, bool has_bars) const;

  std::vector<Row> rows_;
  std::tuple<std::uint64_t, int, float> wrapped_for_{};
  std::tuple<std::uint64_t, int, int, float> revealed_{};  // The run, file, line and width that were last scrolled to.
};

}  // namespace cdnasim::gui
