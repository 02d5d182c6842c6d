#pragma once

#include "ui/gui/panels/panel.h"

namespace cdnasim::gui {

/// The paddings and swizzles that would remove the bank conflicts. Each can be tried on the open kernel.
class LayoutPanel : public Panel {
 public:
  explicit LayoutPanel(Workspace& workspace) : Panel(workspace), advice_(workspace.add_worker()) {}
  void draw() override;

 private:
  using Key = std::tuple<std::shared_ptr<const Source>, std::shared_ptr<const Listing>, std::shared_ptr<const Schedule>,
                         std::vector<std::string>>;

  /// The proposals that the run on show was made with.
  std::vector<LayoutProposal> in_force() const;
  void draw_proposal(const LayoutProposal& proposal, const LayoutAdvice& advice) const;
  void try_layout(const LayoutAdvice& advice, std::vector<LayoutProposal> proposals,
                  const std::string& description) const;

  Computed<Key, LayoutAdvice> advice_;  // For the kernel as it is written, whichever layout is being tried.
};

}  // namespace cdnasim::gui
