#pragma once

#include <string>

#include "ui/gui/panels/assembly_table.h"
#include "ui/gui/panels/source_view.h"

namespace cdnasim::gui {

/// Source beside assembly, with search and the details of the selected instruction.
class CodePanel : public Panel {
 public:
  explicit CodePanel(Workspace& workspace) : Panel(workspace), assembly_(workspace), source_(workspace) {}
  void draw() override;

 private:
  void follow_keys();
  void find(int direction, InstructionIndex from);
  void draw_toolbar();
  void draw_details() const;

  AssemblyTable assembly_;
  SourceView source_;
  std::string query_;
  bool not_found_ = false;
};

}  // namespace cdnasim::gui
