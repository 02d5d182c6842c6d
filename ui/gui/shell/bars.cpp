#include "ui/gui/shell/bars.h"

#include <fmt/core.h>

#include "ui/gui/panels/parts.h"
#include "ui/gui/state/conditions.h"
#include "ui/gui/state/figures.h"

namespace cdnasim::gui {
namespace {

/// The row wraps, so that none is hidden.
class TagRow {
 public:
  void add(std::string_view text, Color color, std::string_view meaning = {}) {
    paint(reserve(place(text), px(18)), text, color);
    hint(meaning);
  }

  /// Returns true if it was pressed.
  bool add_button(const std::string& name, std::string_view text, Color color, std::string_view meaning) {
    const bool pressed = blank_control(name, place(text), px(18), meaning);
    const Box box = last_item();
    ImGui::GetWindowDrawList()->AddRect(box.min(), box.max(), faded(color, ImGui::IsItemHovered() ? 1 : 0.45F), px(9));
    paint(box, text, color);
    return pressed;
  }

 private:
  float place(std::string_view text) {
    const float width = std::ceil(text_width(text, Font::Small)) + px(17);
    if (std::exchange(begun_, true)) same_line_if_fits(width);
    return std::min(width, ImGui::GetContentRegionAvail().x);
  }

  static void paint(const Box& box, std::string_view text, Color color) {
    fill(box, faded(color, 0.14F), px(9));
    label(box.inset(px(8), 0), text, {color, Font::Small});
  }

  bool begun_ = false;
};

void add_outputs(TagRow& tags, const OutputCheck& outputs) {
  // In the order of OutputCheck::Verdict.
  constexpr std::pair<std::string_view, Color> kTags[] = {{"", 0},
                                                          {"outputs not compared yet", kDim},
                                                          {"outputs unchanged", kGood},
                                                          {"outputs differ", kBad},
                                                          {"outputs at risk", kBad},
                                                          {"outputs not compared", kWarning}};
  const auto [text, color] = kTags[static_cast<int>(outputs.verdict)];
  if (!text.empty()) tags.add(text, color, outputs.text);
}

void add_baseline(TagRow& tags, Workspace& workspace) {
  const Run* baseline = workspace.chosen_baseline();
  if (baseline == nullptr) return;
  const bool is_kept = baseline->variant && workspace.baselines.find(baseline->variant->id) != nullptr;
  const std::string name = is_kept ? workspace.name_of_baseline(*baseline)
                           : baseline->title != workspace.run().title
                               ? baseline->title + (baseline->edited ? " (edited)" : "")
                               : "an earlier result";
  if (tags.add_button("baseline", "baseline: " + name, kText, described(*baseline))) workspace.view = View::Compare;
}

void add_program(TagRow& tags, Workspace& workspace) {
  const Run& run = workspace.run();
  const Source& source = *workspace.session.variant().source;
  if (!source.program) return;
  const Profile& profile = source.program->profile;
  const LaunchTime& there = profile.timed[source.timed_launch].time;
  const bool is_warm = run.result.cache_state == CacheState::Warm;
  tags.add(fmt::format("run alone; in {} it took {}{} with {}", source.program->title, time_text(there.time_us),
                       profile.gpu == run.result.gpu ? "" : " on " + profile.gpu, cache_text(there.cache_state)),
           there.cache_state == run.result.cache_state ? kDim : kWarning,
           "There, the caches held whatever the earlier launches had left.");
  if (source.program == workspace.program() &&
      tags.add_button("other caches", is_warm ? "open it cold" : "open it warm", kAccent,
                      "Warm caches are as a run of this same launch leaves them."))
    workspace.open_launch(source.timed_launch, !is_warm);
}

}  // namespace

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
    put((run.measured ? "predicted " : "") + verdict_text(change, run), stale ? kFaint : verdict_color(change, run),
        Font::Strong);
  }
  if (run.preview) {
    put("first workgroup only", kWarning, Font::Strong);
  } else {
    put(time_text(run.result.time_us) + (stale ? " (stale)" : ""), stale ? kWarning : kText, Font::Strong);
  }
  // The window's title has the input's name too.
  const std::string title = run.title + (run.edited ? " (edited)" : "");
  if (text_width(title) + std::min(text_width(run.program().name), px(120)) + px(12) <= box.width)
    put(title, kDim, Font::Text);
  put(run.program().name, kText, Font::Text);
}

void draw_conditions(Workspace& workspace) {
  TagRow tags;
  if (const auto& folder = workspace.launches; folder && workspace.view == View::Validation) {
    for (const std::string& change : changes_of(*folder, settings_of(folder->request, {}))) tags.add(change, kAccent);
    return;
  }
  if (!workspace.has_run()) return;
  const Run& run = workspace.run();
  if (tags.add_button("edit the launch", "edit the launch…", kText,
                      "Its grid, arguments and data, caches and sampling (L)"))
    workspace.wants_launch_form = true;
  if (const std::string why = workspace.session.why_stale(); !why.empty())
    tags.add("Stale: " + why, kWarning, "What is shown is the result from before.");
  tags.add(cache_text(run.result.cache_state), kDim, "What the L2 and the Infinity Cache held when the launch began");
  if (run.result.sampled) tags.add("sampled", kDim, coverage_note(run));
  if (run.replayed) tags.add("traced waves only", kDim, coverage_note(run));
  for (const std::string& change : run.changes) tags.add(change, kAccent, "The result on show ran with this.");
  if (workspace.session.has_unsaved_edits()) tags.add("unsaved edits", kWarning, "Ctrl+S saves them.");
  add_outputs(tags, run.outputs);
  add_baseline(tags, workspace);
  add_program(tags, workspace);
}

void draw_status_bar(Workspace& workspace) {
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(9), px(2)});
  const Worker::Status status = workspace.status();
  for (const auto& [name, icon, direction, keys] : {std::tuple("back", Icon::Back, -1, "Back from a jump (Alt+←)"),
                                                    {"forward", Icon::Forward, 1, "Forward (Alt+→)"}}) {
    ImGui::BeginDisabled(!workspace.can_travel(direction));
    if (icon_button(name, icon, keys)) workspace.travel(direction);
    ImGui::EndDisabled();
    ImGui::SameLine(0, direction < 0 ? px(2) : -1);
  }
  const float progress_room = status.busy ? px(490) : 0;
  Box box = reserve(std::max(ImGui::GetContentRegionAvail().x - progress_room, 1.0F), ImGui::GetFrameHeight());
  if (!workspace.notice.empty()) {
    label(box, workspace.notice, {kGood, Font::Small});
  } else if (workspace.has_run() && workspace.selection.instruction != kNoInstruction) {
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
