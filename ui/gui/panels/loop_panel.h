#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/tools/schedule/loop/main_loop.h"
#include "ui/gui/panels/access_picture.h"
#include "ui/gui/panels/panel.h"
#include "ui/gui/panels/slot_grid.h"

namespace cdnasim::gui {

/// The hottest loop of a kernel against its MFMAs. A drag reorders it, and keeps every dependence.
class LoopPanel : public Panel {
 public:
  using Panel::Panel;
  void draw() override;

 private:
  struct Cell {
    LoopStep step;
    int slot = 0;
    int row = 0;
    int before = 0;  ///< How many of its row share its slot and precede it.
  };

  /// A new listing, or empty with a reason.
  struct Rewrite {
    std::string listing;
    std::string notice;
  };

  void lay_out();
  void draw_toolbar();
  void draw_grid();
  void draw_cell(const Cell& cell, const Box& box);
  void draw_chosen();
  void draw_access();
  const Cell* chosen() const;
  bool may_edit() const;
  void move_chosen(int slot);
  void rewrite(const std::string& description, std::function<Rewrite(const Run&, const Worker::Context&)> work);

  Worker& worker_ = workspace().add_worker();
  AccessPicture picture_;
  std::uint64_t laid_out_ = 0;  // The run's id.
  std::vector<Cell> cells_;
  std::map<std::pair<int, int>, int> sharing_;  // By row and slot.
  SlotGrid grid_;
  bool has_mfmas_ = false;
  bool dragging_ = false;
};

}  // namespace cdnasim::gui
