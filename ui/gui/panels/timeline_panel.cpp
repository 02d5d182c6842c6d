#include "ui/gui/panels/timeline_panel.h"

#include <fmt/core.h>

#include "ui/gui/panels/parts.h"
#include "ui/gui/state/conditions.h"
#include "ui/gui/state/figures.h"
#include "ui/gui/widgets/keys.h"

namespace cdnasim::gui {
namespace {

constexpr double kSecondsToCrossView = 10;
constexpr std::size_t kListedOutstanding = 6;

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
  canvas_.navigator().follow_keys(workspace().range, whole(), static_cast<double>(selection().cursor));
  play();
  const Draw tracks = in_pane("timeline", [&] {
    draw_toolbar();
    draw_canvases();
  });
  divide("timeline", Axis::SideBySide, 0.72F, tracks, [&] {
    divide("waves", Axis::Stacked, 0.55F, in_pane("wave", [&] { draw_selected_wave(); }),
           in_pane("waves", [&] { draw_all_waves(); }));
  });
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
  if (next_button("Zoom to cursor", "Close enough to read single instructions")) {
    const auto cursor = static_cast<double>(selection().cursor);
    workspace().range = {cursor - 120, cursor + 240};
  }
  same_line_if_fits(px(140));
  menu_button("cu", cu_name(workspace().timeline().cu()), [&] { draw_cu_picker(); });
  if (workspace().chosen_baseline() != nullptr &&
      next_button("Baseline", "Show the baseline's timeline underneath", with_baseline_))
    with_baseline_ = !with_baseline_;
  wave_legend();
  same_line_if_fits(px(100));
  legend({Activity::Conflict});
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
  const auto own = [&] {
    const auto clicked = canvas_.draw({run(), workspace().timeline(), whole(), selection()}, workspace().range);
    if (clicked) selection() = *clicked;
  };
  const Run* baseline = shown_baseline();
  if (baseline == nullptr) return own();
  divide("baseline timeline", Axis::Stacked, 0.5F, own, [&] {
    heading("Baseline", time_text(launch_time(baseline->result)) + " · " + described(*baseline));
    const Timeline& timeline = baseline->timeline(workspace().timeline().cu());
    const auto clicked =
        baseline_canvas_.draw({*baseline, timeline, whole(), {.cursor = selection().cursor}}, workspace().range);
    if (clicked) selection() = at_moment(workspace().timeline(), selection(), clicked->cursor);
  });
}

void TimelinePanel::draw_selected_wave() const {
  const Cycle cursor = selection().cursor;
  const WaveStatus status = selection().wave == kNoWave
                                ? WaveStatus{}
                                : wave_status(workspace().timeline(), run().timing, selection().wave, cursor);
  if (status.event == nullptr) {
    heading("Cycle " + with_commas(cursor));
    return paragraph("Click a wave to follow it.", kDim);
  }
  const WaveTrace& wave = result().recording.waves[selection().wave];
  heading("Cycle " + with_commas(cursor), wave_name(wave));
  const std::int64_t here = status.event - wave.events.data();
  for (std::int64_t i = here - 2; i <= here + 2; ++i) {
    const Box line = reserve(0, px(13)).inset(0, -px(3));
    if (i == here) fill(line.inset(-px(4), 0), kSelected, px(3));
    if (i >= 0 && i < std::ssize(wave.events)) instruction_label(line, run(), wave.events[i].instruction);
  }
  gap(1);
  if (status.stalled) {
    paragraph(fmt::format("Stalled: {}, {} of {}", describe(status.event->cause),
                          with_commas(cursor - status.event->attempt + 1), counted(status.event->stall, "cycle")),
              kWarning);
  } else {
    paragraph(status.cause == Cause::Issue ? "Issuing" : fmt::format("Issued: {}", describe(status.cause)), kGood);
  }
  heading("Outstanding", fmt::format("vmcnt {} · lgkmcnt {}", status.vmcnt, status.lgkmcnt));
  if (status.outstanding.empty()) paragraph("No load or store is under way.", kDim, Font::Small);
  for (std::size_t i = 0; i < std::min(status.outstanding.size(), kListedOutstanding); ++i) {
    const Event& event = *status.outstanding[i];
    const bool awaited = &event == status.waits_for;
    const std::string due =
        fmt::format("{}{} to go", awaited ? "awaited, " : "", with_commas(event.issue() + event.latency - cursor));
    if (instruction_row(static_cast<int>(i), run(), event.instruction, due, awaited ? kWarning : kDim))
      selection() = {event.instruction, selection().wave, event.attempt};
  }
  if (status.outstanding.size() > kListedOutstanding)
    paragraph(fmt::format("and {} more", status.outstanding.size() - kListedOutstanding), kDim, Font::Small);
  if (wave.truncated) paragraph("The recording stops before this wave ends.", kWarning, Font::Small);
}

void TimelinePanel::draw_all_waves() const {
  const Timeline& timeline = workspace().timeline();
  Box title = reserve(0, line_height());
  title.cut_right(label(title, "vmcnt lgkmcnt", {kDim, Font::Small, Align::Right}));
  label(title, "Every wave", {kText, Font::Strong});
  for (const Track& track : timeline.tracks()) {
    const int index = timeline.wave_at(track, selection().cursor);
    if (index == kNoWave) continue;
    Box box;
    if (row_button(index, index == selection().wave, box, px(14)))
      selection() = at_moment(timeline, {.wave = index}, selection().cursor);
    if (!ImGui::IsItemVisible()) continue;
    const WaveStatus status = wave_status(timeline, run().timing, index, selection().cursor);
    if (status.event == nullptr) continue;
    const WaveTrace& wave = result().recording.waves[index];
    const Instruction& instruction = run().instruction(status.event->instruction);
    const std::string_view state = describe(status.cause);
    hint(fmt::format("{}: {}\n{}", wave_name(wave), state, instruction.text));
    fill(box.cut_left(px(4)), color_of(activity_of(status.cause, run().timing[status.event->instruction].unit)));
    label(box.cut_left(px(50)).inset(px(4), 0), fmt::format("{}.{}", wave.workgroup, wave.wave), {kDim, Font::Small});
    label(box.cut_right(px(38)), fmt::format("{} {:2}", status.vmcnt, status.lgkmcnt),
          {kDim, Font::SmallMono, Align::Right});
    label(box.cut_right(std::min(box.width * 0.55F, px(170))), state, {kDim, Font::Small});
    assembly_label(box.inset(px(2), 0), instruction.mnemonic, run().timing[status.event->instruction].unit,
                   Font::SmallMono);
  }
}

}  // namespace cdnasim::gui
