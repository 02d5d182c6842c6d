#include "ui/gui/shell/state_report.h"

#include <fmt/format.h>

#include "ui/gui/widgets/copying.h"
#include "ui/gui/widgets/focus.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {

std::string state_report(const Workspace& workspace) {
  std::string text;
  const auto put = [&](std::string_view name, const auto& value) {
    std::string line = fmt::format("{}={}", name, value);
    std::ranges::replace(line, '\n', ' ');
    text.append(line).push_back('\n');
  };
  put("format", 1);
  put("view", name_of(workspace.view));
  put("busy", workspace.status().busy);
  put("error", workspace.session.error());
  put("typing", ImGui::GetIO().WantTextInput);
  put("asking", workspace.session.guard().held());
  const Control* focus = focused_control();
  put("focus", focus != nullptr ? focus->name : "");
  put("focus_id", focus != nullptr ? focus->id : 0);
  put("notice", workspace.notice);
  put("copied", copied_text());
  if (const auto& program = workspace.program()) {
    put("program", program->title);
    put("launches", program->profile.launches.size());
    put("exit_status", program->profile.exit_status);
  }
  if (workspace.has_run()) {
    const Run& run = workspace.run();
    const Selection& selection = workspace.selection;
    put("input", run.title);
    put("kernel", run.program().name);
    put("gpu", run.result.gpu);
    put("step", workspace.session.position());
    put("unsaved", workspace.session.has_unsaved_edits());
    put("stale", workspace.session.why_stale());
    put("changes", fmt::format("{}", fmt::join(run.changes, "; ")));
    put("time_us", run.result.time_us);
    put("verdict", workspace.baseline() == nullptr ? ""
                   : run.is_wrong()                ? "wrong"
                                                   : name_of(workspace.comparison().time.verdict));
    put("outputs",
        std::array{"", "pending", "same", "different", "unsafe", "unknown"}[static_cast<int>(run.outputs.verdict)]);
    put("baseline",
        workspace.chosen_baseline() != nullptr ? workspace.name_of_baseline(*workspace.chosen_baseline()) : "");
    put("cycles", run.result.cycles);
    put("baseline_cycles", workspace.baseline() != nullptr ? workspace.baseline()->result.cycles : 0);
    put("conflicting_instructions", run.code.conflicts.size());
    put("instruction", selection.instruction != kNoInstruction ? run.instruction(selection.instruction).text : "");
    put("line", selection.instruction != kNoInstruction ? run.instruction(selection.instruction).line : 0);
    put("wave", selection.wave);
    put("cursor", selection.cursor);
    put("visible_cycles", std::llround(workspace.range.length()));
    put("measured_cycles", workspace.measured ? std::llround(workspace.measured->length()) : 0);
    put("bookmarks", workspace.bookmarks.size());
    put("playing", workspace.playing);
  }
  for (const auto& [name, place] : landmarks()) put("at " + name, fmt::format("{:.0f} {:.0f}", place.x, place.y));
  return text;
}

}  // namespace cdnasim::gui
