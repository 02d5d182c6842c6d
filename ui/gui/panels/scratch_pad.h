#pragma once

#include <string>

#include "sim/tools/banks/lds_pattern.h"
#include "ui/gui/panels/access_picture.h"
#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// An opcode and formulas of the lane, drawn as they are typed.
class ScratchPad : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

 private:
  void prepare();

  LdsFormulas formulas_{"ds_read_b32", "lane * 16", ""};
  std::uint64_t prepared_for_ = 0;
  std::string error_;
  BankAnalysis banks_{};  // The last good one.
  AccessPicture picture_;
};

}  // namespace cdnasim::gui
