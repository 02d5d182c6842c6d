#include "ui/gui/panels/timeline_details.h"

#include <fmt/core.h>

#include "ui/gui/panels/parts.h"
#include "ui/gui/panels/time_use_parts.h"

namespace cdnasim::gui {
namespace {

constexpr std::size_t kListedOutstanding = 6;

}  // namespace

void TimelineDetails::draw() {
  if (workspace().measured && workspace().measured->length() > 0) return pane("range", [&] { draw_range(); });
  divide("waves", Axis::Stacked, 0.58F, in_pane("wave", [&] { draw_selected_wave(); }), in_pane("waves", [&] {
           const int page = choose_page("timeline details", {"Every wave", "Pipes", "Bookmarks"});
           page == 0 ? draw_all_waves() : page == 1 ? draw_pipes() : draw_bookmark_list();
         }));
}

void TimelineDetails::draw_selected_wave() const {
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
  if (const auto last = explain_barrier(run(), workspace().timeline(), selection().wave, *status.event))
    workspace().go_to(*last);
  heading("Outstanding", fmt::format("vmcnt {} · lgkmcnt {}", status.vmcnt, status.lgkmcnt));
  if (status.outstanding.empty()) paragraph("No load or store is under way.", kDim, Font::Small);
  for (std::size_t i = 0; i < std::min(status.outstanding.size(), kListedOutstanding); ++i) {
    const Event& event = *status.outstanding[i];
    const bool awaited = &event == status.waits_for;
    const std::string due =
        fmt::format("{}{} to go", awaited ? "awaited, " : "", with_commas(event.issue() + event.latency - cursor));
    if (instruction_row(static_cast<int>(i), run(), event.instruction, due, awaited ? kWarning : kDim))
      workspace().go_to({event.instruction, selection().wave, event.attempt});
  }
  if (status.outstanding.size() > kListedOutstanding)
    paragraph(fmt::format("and {} more", status.outstanding.size() - kListedOutstanding), kDim, Font::Small);
  if (wave.truncated) paragraph("The recording stops before this wave ends.", kWarning, Font::Small);
}

void TimelineDetails::draw_all_waves() const {
  const Timeline& timeline = workspace().timeline();
  heading("Waves", "each with its vmcnt and lgkmcnt");
  for (const Track& track : timeline.tracks()) {
    const int index = timeline.wave_at(track, selection().cursor);
    if (index == kNoWave) continue;
    Box box;
    if (row_button(index, index == selection().wave, box, px(14)))
      selection() = at_moment(timeline, {.wave = index}, selection().cursor);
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
    label(box.cut_left(px(62)), fmt::format("line {}", instruction.line), {kFaint, Font::Small});
    box.cut_left(std::max(label(box, state, {kText, Font::Small}), px(150)) + px(6));
    label_if_fits(box, instruction.mnemonic, {kDim, Font::SmallMono});
  }
}

void TimelineDetails::draw_pipes() {
  if (workspace().playing) return paragraph("Pause to see why a pipe is idle.", kDim);
  const Timeline& timeline = workspace().timeline();
  const int simd = selection().wave == kNoWave ? 0 : result().recording.waves[selection().wave].simd;
  if (const std::tuple wanted{run().id, timeline.cu(), selection()}; std::exchange(pipes_for_, wanted) != wanted) {
    pipes_.clear();
    for (const Track& track : timeline.tracks()) {
      if (track.kind == Track::Kind::Waves || (track.simd >= 0 && track.simd != simd)) continue;
      pipes_.emplace_back(track.unit(), pipe_gap(timeline, track, selection().cursor));
    }
    std::ranges::sort(pipes_, {}, [](const auto& pipe) { return std::pair(pipe.first != Unit::Mfma, pipe.first); });
  }
  heading(fmt::format("SIMD {} and its CU", simd), "at the cursor");
  for (const auto& [unit, idle] : pipes_) {
    idle ? explain_gap(run(), unit, *idle) : paragraph(fmt::format("{} busy", pipe_name(unit)), kGood, Font::Strong);
  }
}

void TimelineDetails::draw_bookmark_list() const {
  std::vector<Bookmark>& bookmarks = workspace().bookmarks;
  for (int index = 0; index < std::ssize(bookmarks); ++index) {
    Bookmark& bookmark = bookmarks[index];
    if (!workspace().is_listed(bookmark)) continue;
    ImGui::PushID(index);
    if (button("Cycle " + with_commas(bookmark.place.selection.cursor), "Go there, on " + cu_name(bookmark.place.cu)))
      workspace().visit(bookmark);
    ImGui::SameLine();
    const float room = ImGui::GetContentRegionAvail().x - button_width("×") - px(8);
    text_field("bookmark name", bookmark.name, "a name", std::max(room, px(30)));
    ImGui::SameLine();
    if (button("×", "Remove this bookmark")) bookmarks.erase(bookmarks.begin() + index);
    ImGui::PopID();
  }
  paragraph("M sets a bookmark at the cursor, with the wave and the zoom. J goes to the next one.", kDim, Font::Small);
}

void TimelineDetails::draw_range() {
  const TimeRange range = *workspace().measured;
  heading(counted(static_cast<Cycle>(range.length()), "cycle"), "from " + with_commas(static_cast<Cycle>(range.begin)));
  if (button("Zoom to the range")) workspace().range = range.zoomed(range.at(0.5), 1.1);
  if (next_button("Close the range", "Or click in the timeline")) workspace().measured.reset();
  const CuId cu = workspace().timeline().cu();
  if (ImGui::IsMouseDragging(ImGuiMouseButton_Left) && range_use_.current() == nullptr) return;
  range_use_.want({run().id, cu, range}, [shown = workspace().shared_run(), cu, range](const Worker::Context& context) {
    context.stage("Adding up the range");
    return range_use(shown->timeline(cu), range);
  });
  const RangeUse* use = awaited(range_use_, "Adding up…");
  ranges_ += use == nullptr;
  if (use != nullptr) workspace().go_to(draw_range_use(run(), workspace().timeline(), *use, ranges_));
}

}  // namespace cdnasim::gui
