#pragma once

#include <string>
#include <vector>

#include "ui/gui/panels/panel.h"
#include "ui/gui/state/browse.h"

namespace cdnasim::gui {

/// What opens, saves and changes, above all views.
class TopBar : public Panel {
 public:
  explicit TopBar(Workspace& workspace);
  void draw() override;

  const std::vector<Example>& examples() const { return examples_; }

 private:
  void draw_examples() const;

  std::vector<Example> examples_;
  std::vector<std::string> products_;
};

}  // namespace cdnasim::gui
