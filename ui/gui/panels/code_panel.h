#pragma once

#include <string>

#include "ui/gui/panels/assembly_table.h"

namespace cdnasim::gui {

/// Source beside assembly, with search and the details of the selected instruction.
class CodePanel : public Panel {
 public:
  explicit CodePanel(Workspace& workspace) : Panel(workspace), assembly_(workspace) {}
  void draw() override;

 private:
  void follow_keys();
  void find(int direction, InstructionIndex from);
  void draw_toolbar();
  void draw_source(int file);
  void draw_source_line(const SourceProfile& source, int number, bool selected) const;
  void draw_details() const;

  /// The selected instruction's file if its text was found, or else the main one; -1 if there is none.
  int shown_file() const;

  AssemblyTable assembly_;
  std::string query_;
  bool not_found_ = false;
  std::tuple<std::uint64_t, int, int> revealed_{};  // The run, file and line that were last scrolled to.
};

}  // namespace cdnasim::gui
