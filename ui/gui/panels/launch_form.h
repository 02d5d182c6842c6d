#pragma once

#include <memory>
#include <string>

#include "ui/gui/panels/panel.h"
#include "ui/gui/state/launch_draft.h"

namespace cdnasim::gui {

/// The launch editor: a kernel's grid, arguments and data, and how it, a trace or a schedule is simulated.
/// Each control shows the option that does the same, since messages name those.
class LaunchForm : public Panel {
 public:
  explicit LaunchForm(Workspace& workspace)
      : Panel(workspace), kernels_(workspace.add_worker()), first_draft_(workspace.add_worker()) {}
  void draw() override;

 private:
  void begin(const Source& source);

  /// Returns whether there is a launch to run.
  bool draw_kernel();
  void draw_kernels(const KernelList& list);
  void draw_sampling();
  void draw_simulation();
  void draw_trace();
  void draw_schedule();
  void draw_buttons(bool ready);
  void submit();

  bool open_ = false;
  bool opens_ = false;  // The source is not the one on show.
  InputKind kind_ = InputKind::Kernel;
  std::shared_ptr<const Source> given_;
  Source source_;        // With the choices so far, but for those that are kept as text.
  std::string problem_;  // Why it could not simply run, and then what is wrong in the form.
  Computed<std::shared_ptr<const Source>, KernelList> kernels_;
  Computed<std::pair<std::shared_ptr<const Source>, std::size_t>, LaunchDraft> first_draft_;
  std::optional<std::size_t> kernel_;
  std::optional<LaunchDraft> draft_;
  bool warm_ = false;
  std::string filter_, budget_, addresses_, buffers_, gemm_, latency_;
};

}  // namespace cdnasim::gui
