#include "ui/gui/shell/bars.h"

#include <fmt/core.h>

#include "ui/gui/panels/parts.h"
#include "ui/gui/state/conditions.h"
#include "ui/gui/state/figures.h"

namespace cdnasim::gui {

void draw_headline(const Workspace& workspace, Box box) {
  const Run& run = workspace.run();
  const auto put = [&](std::string_view text, Color color, Font font) {
    box.cut_right(label(box, text, {color, font, Align::Right}) + px(12));
  };
  const bool stale = !workspace.session.why_stale().empty();
  if (const auto errors = std::ranges::count(run.findings, Severity::Error, &Finding::severity)) {
    put(counted(errors, "error"), kBad, Font::Strong);
  }
  if (workspace.baseline() != nullptr) {
    const TimeChange& change = workspace.comparison().time;
    put(verdict_text(change), stale ? kFaint : color_of(change.verdict), Font::Strong);
  }
  if (run.preview) {
    put("first workgroup only", kWarning, Font::Strong);
  } else {
    put(time_text(run.result.time_us) + (stale ? " (stale)" : ""), stale ? kWarning : kText, Font::Strong);
  }
  put(run.title + (run.edited ? " (edited)" : ""), kDim, Font::Text);
  put(run.program().name, kText, Font::Text);
}

void draw_conditions(Workspace& workspace) {
  // The row of tags wraps, so that none is hidden.
  auto add_tag = [begun = false](std::string_view text, Color color, std::string_view meaning = {}) mutable {
    const float width = text_width(text, Font::Small) + px(17);
    if (std::exchange(begun, true)) same_line_if_fits(width);
    const Box box = reserve(std::min(width, ImGui::GetContentRegionAvail().x), px(18));
    fill(box, faded(color, 0.14F), px(9));
    label(box.inset(px(8), 0), text, {color, Font::Small});
    hint(meaning);
  };
  if (const auto& folder = workspace.launches; folder && workspace.view == View::Validation) {
    for (const std::string& change : changes_of(*folder, settings_of(folder->request, {}))) add_tag(change, kAccent);
    return;
  }
  if (!workspace.has_run()) return;
  const Run& run = workspace.run();
  if (const std::string why = workspace.session.why_stale(); !why.empty())
    add_tag("Stale: " + why, kWarning, "What is shown is the result from before.");
  add_tag(cache_text(run.result.cache_state), kDim, "What the L2 and the Infinity Cache held when the launch began");
  if (run.result.sampled) add_tag("sampled", kDim, coverage_note(run));
  if (run.replayed) add_tag("traced waves only", kDim, coverage_note(run));
  for (const std::string& change : run.changes) add_tag(change, kAccent, "The result on show ran with this.");
  if (workspace.session.has_unsaved_edits()) add_tag("unsaved edits", kWarning, "Ctrl+S saves them.");

  const Source& source = *workspace.session.variant().source;
  if (!source.program) return;
  const Profile& profile = source.program->profile;
  const LaunchTime& there = profile.timed[source.timed_launch].time;
  const bool is_warm = run.result.cache_state == CacheState::Warm;
  add_tag(fmt::format("run alone; in {} it took {}{} with {}", source.program->title, time_text(there.time_us),
                      profile.gpu == run.result.gpu ? "" : " on " + profile.gpu, cache_text(there.cache_state)),
          there.cache_state == run.result.cache_state ? kDim : kWarning,
          "There, the caches held whatever the earlier launches had left.");
  if (source.program != workspace.program()) return;
  add_tag(is_warm ? "open it cold" : "open it warm", kAccent,
          "Warm caches are as a run of this same launch leaves them.");
  landmark("other caches", last_item());
  if (ImGui::IsItemClicked()) workspace.open_launch(source.timed_launch, !is_warm);
}

void draw_status_bar(Workspace& workspace) {
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(9), px(2)});
  const Worker::Status status = workspace.status();
  const float progress_room = status.busy ? px(490) : 0;
  Box box = reserve(std::max(ImGui::GetContentRegionAvail().x - progress_room, 1.0F), ImGui::GetFrameHeight());
  if (workspace.has_run() && workspace.selection.instruction != kNoInstruction) {
    const Run& run = workspace.run();
    const Selection& selection = workspace.selection;
    const std::string wave =
        selection.wave == kNoWave ? "" : " · " + wave_name(run.result.recording.waves[selection.wave]);
    const std::string place =
        fmt::format("{}{} · cycle {}", run.program().where(selection.instruction), wave, with_commas(selection.cursor));
    box.cut_left(label(box, place, {kDim, Font::Small}) + px(12));
    assembly_label(box, run.instruction(selection.instruction).text, run.timing[selection.instruction].unit,
                   Font::SmallMono);
  }
  if (status.busy) {
    ImGui::SameLine();
    Box progress = reserve(progress_room - button_width("Cancel") - px(16), ImGui::GetFrameHeight());
    if (status.fraction >= 0) meter(progress.cut_right(px(110)).inset(0, px(6)), status.fraction, kAccent);
    const std::string left = status.seconds_left ? " · " + time_left_text(*status.seconds_left) : "…";
    label(progress.inset(px(8), 0), status.stage + left, {kText, Font::Small, Align::Right});
    ImGui::SameLine();
    if (button("Cancel", "Esc")) workspace.cancel();
  }
  ImGui::PopStyleVar();
}

}  // namespace cdnasim::gui
