#pragma once

#include <string>
#include <vector>

#include "sim/tools/grid/grid.h"
#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// A GEMM's tiles coloured by the XCD that computes them, for an order that the user changes live.
class GridPanel : public Panel {
 public:
  explicit GridPanel(Workspace& workspace)
      : Panel(workspace), report_(workspace.add_worker()), ranking_(workspace.add_worker()) {}
  void draw() override;

 private:
  /// The request but for its shapes, which are parsed where a bad one can be reported.
  struct Form {
    std::string gemm = "9216x9216x9216", tile = "192x256x64", dtype = "bf16";
    TileOrder order{.remap = {.chunk = 32, .formula = "id"}};

    GridRequest request(const Worker::Context& context) const;
    std::string shape_text() const { return "--gemm " + gemm + " --tile " + tile + " --dtype " + dtype; }
  };
  using Key = std::pair<std::shared_ptr<const Machine>, std::string>;

  void draw_controls();
  void draw_figures();
  void draw_ranking();

  Form form_;
  bool ranks_ = false;
  Computed<Key, GridReport> report_;
  Computed<Key, std::vector<GridReport>> ranking_;
};

}  // namespace cdnasim::gui
