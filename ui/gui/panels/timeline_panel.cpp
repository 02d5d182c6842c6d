#include "ui/gui/panels/timeline_panel.h"

#include <fmt/core.h>

#include "ui/gui/panels/parts.h"
#include "ui/gui/state/figures.h"
#include "ui/gui/widgets/keys.h"

namespace cdnasim::gui {
namespace {

constexpr double kSecondsToCrossView = 10;

struct StrideControl {
  Stride stride;
  Key key;
  const char* name;
  const char* keys;
};

constexpr std::array<StrideControl, 3> kStrides{{
    {Stride::OneCycle, Key::StepCycle, "cycle", "Shift+← and Shift+→"},
    {Stride::Instruction, Key::StepInstruction, "instruction", "← and →"},
    {Stride::Iteration, Key::StepIteration, "iteration", "Ctrl+← and Ctrl+→"},
}};

}  // namespace

void TimelinePanel::draw() {
  for (const StrideControl& control : kStrides) step(control.stride, pressed(control.key));
  step(Stride::Wave, pressed(Key::Row));
  if (pressed(Key::Play)) toggle_playing();
  if (pressed(Key::Bookmark)) workspace().toggle_bookmark();
  if (const int direction = pressed(Key::NextBookmark)) workspace().visit_next_bookmark(direction);
  if (const int end = pressed(Key::Measure)) measure_to_cursor(end);
  canvas_.navigator().measured() = workspace().measured;
  canvas_.navigator().follow_keys(workspace().range, whole(), static_cast<double>(selection().cursor));
  play();
  const Draw tracks = in_pane("timeline", [&] {
    draw_toolbar();
    draw_canvases();
    workspace().measured = canvas_.navigator().measured();
  });
  divide("timeline", Axis::SideBySide, 0.72F, tracks, [&] { details_.draw(); });
}

void TimelinePanel::measure_to_cursor(int end) const {
  const auto cursor = static_cast<double>(selection().cursor);
  const double other = end < 0 ? cursor : workspace().measured.value_or(workspace().range).begin;
  workspace().measured = {std::round(std::min(cursor, other)), std::round(std::max(cursor, other))};
}

// Another kernel's timeline is seldom worth half the room.
const Run* TimelinePanel::shown_baseline() const {
  const Run* baseline = workspace().chosen_baseline();
  if (baseline == nullptr) return nullptr;
  const bool usual = baseline->program().name == run().program().name;
  return usual == (workspace().page("timeline baseline switched") == 0) ? baseline : nullptr;
}

TimeRange TimelinePanel::whole() const {
  const TimeRange own = workspace().timeline().span();
  return shown_baseline() == nullptr ? own : own.joined(shown_baseline()->timeline(workspace().timeline().cu()).span());
}

void TimelinePanel::step(Stride stride, int direction) const {
  if (direction == 0) return;
  selection() = stepped(workspace().timeline(), selection(), stride, direction);
  workspace().range = workspace().range.showing(static_cast<double>(selection().cursor));
  workspace().playing = false;
}

void TimelinePanel::toggle_playing() const {
  const Timeline& timeline = workspace().timeline();
  workspace().playing = !workspace().playing;
  if (selection().cursor + 1 >= timeline.span().end) selection() = at_moment(timeline, selection(), 0);
}

void TimelinePanel::play() {
  if (!workspace().playing) return;
  TimeRange& range = workspace().range;
  unplayed_ += std::min(ImGui::GetIO().DeltaTime, 0.1F) * range.length() / kSecondsToCrossView;
  const auto cycles = static_cast<Cycle>(unplayed_);
  unplayed_ -= static_cast<double>(cycles);
  selection() = at_moment(workspace().timeline(), selection(), selection().cursor + cycles);
  const auto cursor = static_cast<double>(selection().cursor);
  range = range.moved(std::max(cursor - range.at(0.8), 0.0)).showing(cursor);
  if (cursor + 1 >= workspace().timeline().span().end) workspace().playing = false;
}

void TimelinePanel::draw_toolbar() {
  if (icon_button("play", workspace().playing ? Icon::Pause : Icon::Play,
                  "Play or pause (Space). Zoom in to play more slowly."))
    toggle_playing();
  for (const StrideControl& control : kStrides) {
    ImGui::SameLine(0, px(12));
    if (icon_button(fmt::format("previous {}", control.name).c_str(), Icon::Back, control.keys))
      step(control.stride, -1);
    ImGui::SameLine(0, px(4));
    caption(control.name, kDim, Font::Small);
    ImGui::SameLine(0, px(4));
    if (icon_button(fmt::format("next {}", control.name).c_str(), Icon::Forward, control.keys)) step(control.stride, 1);
  }
  if (next_button("Fit", "Show everything (F). The wheel zooms, right-drag pans and left-drag measures."))
    workspace().range = whole();
  if (next_button("Zoom to cursor", "Close enough to read single instructions")) workspace().zoom_to_selection();
  if (next_button("Bookmark", "Set or remove one at the cursor (M)")) {
    workspace().toggle_bookmark();
    workspace().page("timeline details") = 2;
  }
  same_line_if_fits(px(140));
  menu_button("cu", cu_name(workspace().timeline().cu()), [&] { draw_cu_picker(); });
  if (workspace().chosen_baseline() != nullptr &&
      next_button("Baseline", "Show the baseline's timeline underneath", shown_baseline() != nullptr)) {
    int& switched = workspace().page("timeline baseline switched");
    switched = switched == 0;
  }
  wave_legend();
  same_line_if_fits(px(100));
  legend({Activity::Conflict});
  if (run().measured)
    paragraph("This is the prediction. The validation view sets the measurement above it.", kDim, Font::Small);
  if (const std::string_view note = recording_note(run()); !note.empty()) paragraph(note, kWarning, Font::Small);
}

void TimelinePanel::draw_cu_picker() {
  const CuId shown = workspace().timeline().cu();
  if (!run().job) {
    for (const Timeline& timeline : run().timelines) {
      if (menu_item(cu_name(timeline.cu()), timeline.cu() == shown)) workspace().show_cu(timeline.cu());
    }
    return;
  }
  caption("Pick a CU; the launch runs again to record it.");
  Box grid = canvas("cus", px(50) + px(13) * result().cus_per_xcd, px(18) * result().xcds);
  const Box names = grid.cut_left(px(50));
  for (CuId cu; cu.xcd < result().xcds; ++cu.xcd) {
    label(names.row(cu.xcd, result().xcds), fmt::format("XCD {}", cu.xcd), {kDim, Font::Small});
    for (cu.cu = 0; cu.cu < result().cus_per_xcd; ++cu.cu) {
      const Box cell = grid.row(cu.xcd, result().xcds).column(cu.cu, result().cus_per_xcd);
      const bool used = run().device.is_used(cu), pointed = used && cell.contains(ImGui::GetMousePos());
      fill_cell(cell, cu == shown ? kText : used ? faded(xcd_color(cu.xcd), pointed ? 1 : 0.55F) : kRaised);
      if (pointed) hint(cu_name(cu));
      if (!pointed || !ImGui::IsItemClicked()) continue;
      workspace().show_cu(cu);
      ImGui::CloseCurrentPopup();
    }
  }
  caption("Or follow a workgroup");
  ImGui::SameLine();
  if (!text_field("workgroup", workgroup_, "number, then Enter", px(190), true)) return;
  const auto number = parse_integer(trim(workgroup_));
  if (const WorkgroupSpan* span = number ? run().device.find(*number) : nullptr) {
    workspace().show_cu({span->xcd, span->cu}, span->workgroup);
  } else {
    session().set_error(fmt::format("Where workgroup '{}' ran is not known; the launch has {}.", workgroup_,
                                    counted(result().workgroups, "workgroup")));
  }
  ImGui::CloseCurrentPopup();
}

void TimelinePanel::draw_canvases() {
  TimelineCanvas::Scene scene{run(), workspace().timeline(), whole(), selection()};
  for (const Bookmark& bookmark : workspace().bookmarks) {
    if (workspace().is_listed(bookmark) && bookmark.place.cu == scene.timeline.cu())
      scene.bookmarks.push_back(bookmark.place.selection.cursor);
  }
  canvas_.draw_overview(scene, workspace().range);
  const auto own = [&] {
    const auto clicked = canvas_.draw(scene, workspace().range);
    if (clicked) selection() = *clicked;
  };
  const Run* baseline = shown_baseline();
  if (baseline == nullptr) return own();
  divide("baseline timeline", Axis::Stacked, 0.5F, own, [&] {
    heading("Baseline", time_text(launch_time(baseline->result)) + " · " + workspace().name_of_baseline(*baseline));
    const Timeline& timeline = baseline->timeline(workspace().timeline().cu());
    const auto clicked =
        baseline_canvas_.draw({*baseline, timeline, whole(), {.cursor = selection().cursor}}, workspace().range);
    if (clicked) selection() = at_moment(workspace().timeline(), selection(), clicked->cursor);
  });
}

}  // namespace cdnasim::gui
