#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "ui/gui/panels/panel.h"
#include "ui/gui/state/kernel_list.h"

namespace cdnasim::gui {

/// Asks for what a code file does not say: which kernel, the grid and the arguments.
class LaunchForm : public Panel {
 public:
  explicit LaunchForm(Workspace& workspace)
      : Panel(workspace), kernels_(workspace.add_worker()), guess_(workspace.add_worker()) {}
  void draw() override;

 private:
  void begin(const Source& source);
  void draw_kernels(const std::vector<KernelChoice>& kernels);
  void fill_in(const LaunchGuess& guess);
  void draw_fields(const LaunchGuess& guess);
  void submit();

  bool open_ = false;
  std::shared_ptr<const Source> source_;
  std::string reason_;  // Why it could not simply run.
  Computed<std::shared_ptr<const Source>, std::vector<KernelChoice>> kernels_;
  Computed<std::pair<std::shared_ptr<const Source>, const KernelChoice*>, LaunchGuess> guess_;
  const KernelChoice* kernel_ = nullptr;
  const KernelChoice* filled_for_ = nullptr;
  std::string filter_;
  std::array<int, 3> grid_{}, block_{};
  int dynamic_lds_ = 0, trips_ = 0;
  std::string arguments_, registers_;  // One on each line.
};

}  // namespace cdnasim::gui
