#pragma once

#include <string>
#include <vector>

#include "model/machine/machine_file.h"
#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// Defines, what-ifs and machine values to try, and the history of what was tried.
class ChangesPanel : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

 private:
  void prepare();
  void draw_history() const;
  void draw_defines();
  void draw_what_ifs() const;
  void draw_machine_values();

  std::uint64_t prepared_for_ = 0;
  int drawn_in_ = -1;  // The last frame, which tells when the pane has just opened.
  bool waits_ = false;
  Defines defines_;  // As typed.
  std::string new_define_;
  std::vector<MachineValue> values_;
  std::string filter_;
};

}  // namespace cdnasim::gui
