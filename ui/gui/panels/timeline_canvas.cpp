#include "ui/gui/panels/timeline_canvas.h"

#include <fmt/core.h>

#include "ui/gui/panels/parts.h"
#include "ui/gui/panels/time_use_parts.h"
#include "ui/gui/widgets/focus.h"

namespace cdnasim::gui {
namespace {

constexpr float kPipeHeight = 0.75F;  // Of a wave's.

std::string track_name(const Run& run, const Timeline& timeline, const Track& track, Cycle cursor) {
  if (track.kind != Track::Kind::Waves) return std::string(pipe_name(track.unit()));
  const int index = timeline.wave_at(track, cursor);
  const WaveTrace& wave = run.result.recording.waves[index == kNoWave ? track.waves.front() : index];
  return index == kNoWave ? fmt::format("slot {}", wave.slot) : fmt::format("wave {}.{}", wave.workgroup, wave.wave);
}

/// Stacks each column's shares from the bottom, on whole pixels, and joins columns that come out alike.
void draw_columns(const std::vector<Mix>& columns, const Box& row) {
  using Edges = std::array<std::int16_t, kActivities>;
  const auto edges_of = [&](const Mix& mix) {
    Edges edges{};
    float sum = 0;
    for (int i = 0; i < kActivities; ++i)
      edges[i] = static_cast<std::int16_t>(std::lrint(std::min(sum += mix[i], 1.0F) * row.height));
    return edges;
  };
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const int count = static_cast<int>(columns.size());
  Edges edges = edges_of(columns.front());
  for (int first = 0, end = 1; end <= count; ++end) {
    const Edges next = end < count ? edges_of(columns[end]) : Edges{};
    if (end < count && next == edges) continue;
    const Box box = row.columns(share(first, count), share(end, count));
    for (int i = 0, below = 0; i < kActivities; below = edges[i++]) {
      if (edges[i] > below)
        list.AddRectFilled({box.x, box.bottom() - edges[i]}, {box.right(), box.bottom() - below},
                           color_of(static_cast<Activity>(i)));
    }
    edges = next;
    first = end;
  }
}

void explain_event(const Run& run, const WaveTrace& wave, const Event& event) {
  paragraph(run.instruction(event.instruction).text, kText, Font::Mono);
  paragraph(wave_name(wave) + " · " + run.program().where(event.instruction), kDim, Font::Small);
  fact("Issued at cycle", with_commas(event.issue()));
  if (event.stall > 0) fact(describe(event.cause), counted(event.stall, "cycle"), kWarning);
  if (event.latency > 0) fact("Completes after", counted(event.latency, "cycle"));
  if (const int lost = run.lds.lost_cycles(event)) fact("Lost to bank conflicts", counted(lost, "cycle"), kBad);
  if (const Event* producer = producer_of(wave, event, run.timing)) {
    paragraph("It waits for", kDim, Font::Small);
    instruction_label(reserve(0, px(16)), run, producer->instruction);
  }
}

void explain_mix(const Mix& mix) {
  ImGui::Separator();
  for (int i = 0; i < kActivities; ++i) {
    if (mix[i] >= 0.005F) fact(name_of(static_cast<Activity>(i)), percent(std::min(mix[i], 1.0F)));
  }
  paragraph("Shares of this column's time. Zoom in for single instructions.", kDim, Font::Small);
}

void draw_bookmarks(const std::vector<Cycle>& cycles, const TimeAxis& axis) {
  for (const Cycle cycle : cycles) {
    if (!axis.range.contains(static_cast<double>(cycle))) continue;
    axis.draw_cursor(static_cast<double>(cycle), kAccent);
    triangle({std::round(axis.x_of(static_cast<double>(cycle))) + 0.5F, axis.box.y + px(3)}, {0, px(5)}, kAccent);
  }
}

/// Outlines the selected event, and joins it to what it waited for or to when it completes.
void draw_selected(const Run& run, const Selection& selection, const TimeAxis& row) {
  const Event* event = selected_event(run.result.recording, selection);
  if (event == nullptr) return;
  const Clip clip(row.box.inset(0, -px(12)));
  const float left = row.x_of(event->attempt), middle = row.box.center().y;
  outline({left - 1, row.box.y - 1, std::max(row.x_of(event->end()) - left, 1.0F) + 2, row.box.height + 2}, kText, 2);
  if (event->latency > 0) {
    const float done = row.x_of(event->issue() + event->latency);
    fill({left, middle, done - left, px(1)}, kText);
    fill({done, row.box.y, px(2), row.box.height}, kText);
  }
  const Event* producer = producer_of(run.result.recording.waves[selection.wave], *event, run.timing);
  if (producer == nullptr || row.x_of(event->issue()) - row.x_of(producer->issue()) < px(12)) return;
  arrow({row.x_of(event->issue()), middle}, {row.x_of(producer->issue() + 2), middle},
        {0, -std::min(row.box.height * 0.6F, px(16))}, kText);
}

}  // namespace

std::optional<Selection> TimelineCanvas::draw(const Scene& scene, TimeRange& range) {
  if (scene.timeline.tracks().empty()) {
    paragraph("No wave was recorded on this CU.", kDim);
    return std::nullopt;
  }
  Box ruler = reserve(0, px(16));
  TimeAxis axis{ruler, range.within(scene.whole)};
  std::optional<Selection> clicked;
  if (ImGui::BeginChild("tracks", {}, false, ImGuiWindowFlags_NoScrollWithMouse)) {
    scroll_by_keys("tracks");
    clicked = draw_tracks(scene, range, axis);
  }
  ImGui::EndChild();
  label(ruler.cut_left(axis.box.x - ruler.x - px(8)), "cycle", {kDim, Font::Small, Align::Right});
  axis.draw_ruler(ruler);
  return clicked;
}

void TimelineCanvas::draw_overview(const Scene& scene, TimeRange& range) {
  if (scene.timeline.tracks().empty()) return;
  Box strip = canvas("overview", 0, px(26));
  label(strip.cut_left(px(132)).inset(px(8), 0), "all waves", {kDim, Font::Small, Align::Right});
  landmark("overview", strip);
  const int columns = std::max(static_cast<int>(strip.width / px(3)), 1);
  const std::tuple wanted{scene.run.id, scene.timeline.cu(), scene.whole, columns};
  if (std::exchange(overview_for_, wanted) != wanted) overview_ = scene.timeline.overview(scene.whole, columns);
  const TimeAxis axis{strip, scene.whole};
  if (ImGui::IsItemActive()) range = range.moved(axis.cycle_at(ImGui::GetMousePos().x) - range.at(0.5));
  if (ImGui::IsItemHovered() && !ImGui::IsItemActive()) hint("The whole recording. Click or drag to move the view.");
  range = range.within(scene.whole);

  fill(strip, kBackground);
  draw_columns(overview_, strip);
  const float left = std::floor(axis.x_of(range.begin)),
              right = std::max(std::ceil(axis.x_of(range.end)), left + px(3));
  fill({strip.x, strip.y, left - strip.x, strip.height}, faded(kBackground, 0.6F));
  fill({right, strip.y, strip.right() - right, strip.height}, faded(kBackground, 0.6F));
  outline({left, strip.y, right - left, strip.height}, kText);
  axis.draw_cursor(static_cast<double>(scene.selection.cursor), kText);
  draw_bookmarks(scene.bookmarks, axis);
}

void TimelineCanvas::prepare(const Scene& scene, const TimeAxis& axis) {
  const int columns = std::max(static_cast<int>(axis.box.width / px(3)), 1);
  const std::tuple wanted{scene.run.id, scene.timeline.cu(), axis.range, columns, scene.run.findings.size()};
  if (std::exchange(prepared_for_, wanted) == wanted) return;
  scene.timeline.prepare(axis.range, columns, pictures_);
  faulty_.assign(scene.run.timing.size(), false);
  for (const Finding& finding : scene.run.findings) {
    if (finding.severity != Severity::Error) continue;
    for (const InstructionIndex index : finding.instructions) faulty_[index] = true;
  }
}

std::optional<Selection> TimelineCanvas::draw_tracks(const Scene& scene, TimeRange& range, TimeAxis& axis) {
  const std::vector<Track>& tracks = scene.timeline.tracks();
  const auto weight = [](const Track& track) {
    return track.kind == Track::Kind::Waves || track.simd < 0 ? 1 : kPipeHeight;
  };
  float weights = 0;
  for (const Track& track : tracks) weights += weight(track);
  const float gaps = px(7) * kSimdsPerCu;
  const float unit = std::clamp((ImGui::GetContentRegionAvail().y - gaps) / weights, px(13), px(72));

  Box rest = canvas("canvas", 0, std::floor(unit * weights + gaps));
  const Box names = rest.cut_left(px(132));
  landmark("tracks", rest);
  const bool clicked = navigator_.navigate(rest, range, scene.whole), hovered = ImGui::IsItemHovered();
  if (hovered && ImGui::GetIO().KeyShift) ImGui::SetScrollY(ImGui::GetScrollY() - ImGui::GetIO().MouseWheel * px(60));
  axis = {rest, range};
  prepare(scene, axis);

  std::optional<Selection> pointed;
  std::optional<TimeAxis> selected_row;
  for (int index = 0; index < std::ssize(tracks); ++index) {
    const Track& track = tracks[index];
    const bool new_simd = index == 0 || track.simd != tracks[index - 1].simd;
    if (new_simd && index > 0)
      fill({names.x, std::round(rest.cut_top(px(7)).y + px(2)), names.width + rest.width, px(1)}, kBorder);
    const Box line = rest.cut_top(unit * weight(track)).rows(0, 1);
    const TimeAxis row{{line.x, line.y, line.width, line.height - px(unit > px(16) ? 2 : 1)}, range};
    const int wave = scene.selection.wave;
    const bool selected =
        wave != kNoWave && scene.timeline.wave_at(track, scene.run.result.recording.waves[wave].begin) == wave;
    const std::pair shown{scene.run.id, wave};
    if (selected && std::exchange(revealed_, shown) != shown &&
        (line.y < ImGui::GetWindowPos().y || line.bottom() > ImGui::GetWindowPos().y + ImGui::GetWindowHeight()))
      ImGui::SetScrollFromPosY(line.center().y - ImGui::GetWindowPos().y);
    if (!ImGui::IsRectVisible(line.min(), line.max())) continue;

    Box name{names.x, line.y, names.width - px(8), row.box.height};
    const Box simd = name.cut_left(px(48));
    if (new_simd) label(simd, track.simd < 0 ? "CU" : fmt::format("SIMD {}", track.simd), {kText, Font::Small});
    if (selected) fill(name.inset(-px(4), 0), kSelected, px(3));
    label(name, track_name(scene.run, scene.timeline, track, scene.selection.cursor),
          {selected              ? kText
           : track.waves.empty() ? kFaint
                                 : kDim,
           Font::Small, Align::Right});
    fill(row.box, kBackground);
    pictures_[index].columns.empty() ? draw_blocks(scene, index, row) : draw_columns(pictures_[index].columns, row.box);
    if (selected) selected_row = row;
    if (hovered && line.contains(ImGui::GetMousePos())) pointed = point_at(scene, index, row, !ImGui::IsAnyMouseDown());
  }
  if (selected_row) draw_selected(scene.run, scene.selection, *selected_row);
  draw_bookmarks(scene.bookmarks, axis);
  axis.draw_cursor(static_cast<double>(scene.selection.cursor), kText);
  navigator_.draw_measure(axis, scene.run.result.clock_mhz);
  return clicked ? pointed : std::nullopt;
}

void TimelineCanvas::draw_blocks(const Scene& scene, int track, const TimeAxis& row) const {
  const float narrowest_label = px(30);
  for (const Block& block : pictures_[track].blocks) {
    Box box = row.box.columns(std::max(row.range.fraction_of(block.begin), 0.0),
                              std::min(row.range.fraction_of(block.end), 1.0));
    const Event& event = scene.run.result.recording.waves[block.wave].events[block.event];
    const bool stall = is_stall(block.activity);
    const Color color = color_of(block.activity);
    box.width = box.width > px(4) ? box.width - 1 : std::max(box.width, stall ? 0.0F : 1.0F);
    if (stall && box.height > px(20)) box = box.inset(0, std::round((box.height - px(14)) / 3));
    fill(box, color);
    if (!stall && faulty_[event.instruction]) outline(box.inset(-1, 0), kBad, 2);
    if (box.width < narrowest_label) continue;
    const std::string_view text = block.activity == Activity::Conflict ? "conflict"
                                  : block.end <= event.issue() && stall
                                      ? describe(event.cause)
                                      : scene.run.instruction(event.instruction).mnemonic;
    label_if_fits(box.inset(px(2), 0), text, {ink_on(color), Font::Small, Align::Center});
  }
}

Selection TimelineCanvas::point_at(const Scene& scene, int track, const TimeAxis& row, bool explain) const {
  const float x = ImGui::GetMousePos().x;
  const auto cycle = static_cast<Cycle>(row.cycle_at(x));
  const TrackPicture& picture = pictures_[track];
  const std::vector<WaveTrace>& waves = scene.run.result.recording.waves;
  int wave = scene.timeline.wave_at(scene.timeline.tracks()[track], cycle);
  const Event* event = wave == kNoWave ? nullptr : event_at(waves[wave], cycle);
  Selection pointed = at_moment(scene.timeline, {.wave = wave == kNoWave ? scene.selection.wave : wave}, cycle);

  const auto block =
      std::ranges::find_if(picture.blocks, [&](const Block& b) { return b.begin <= cycle && cycle < b.end; });
  if (event == nullptr && block != picture.blocks.end()) {  // On a pipe: the instruction that occupies it.
    wave = block->wave;
    event = &waves[wave].events[block->event];
    pointed = {event->instruction, wave, event->attempt};
  }
  if (!explain) return pointed;
  const Track& pipe = scene.timeline.tracks()[track];
  const auto idle = pipe.kind != Track::Kind::Waves && event == nullptr && scene.timeline.span().contains(cycle)
                        ? pipe_gap(scene.timeline, pipe, cycle)
                        : std::nullopt;
  if (event == nullptr && !idle && picture.columns.empty()) return pointed;
  tooltip([&] {
    event != nullptr ? explain_event(scene.run, waves[wave], *event) : fact("Cycle", with_commas(cycle));
    if (event != nullptr) explain_barrier(scene.run, scene.timeline, wave, *event);
    if (idle) explain_gap(scene.run, pipe.unit(), *idle);
    if (picture.columns.empty()) return;
    const auto column = static_cast<std::size_t>(share(x - row.box.x, row.box.width) * picture.columns.size());
    explain_mix(picture.columns[std::min(column, picture.columns.size() - 1)]);
  });
  return pointed;
}

}  // namespace cdnasim::gui
