// The workspace's part in moving about: jumps, the way back, and bookmarks.
#include <algorithm>

#include <fmt/core.h>

#include "sim/support/ranking.h"
#include "ui/gui/state/workspace.h"

namespace cdnasim::gui {

Place Workspace::here() const { return {view, selection, range, timeline_->cu()}; }

void Workspace::select(InstructionIndex instruction) {
  if (instruction >= run().program().instructions.size()) return;
  selection = at_instruction(timeline(), selection, instruction);
  range = range.showing(static_cast<double>(selection.cursor));
}

void Workspace::go_to(InstructionIndex instruction) {
  jumped_ |= instruction != selection.instruction && instruction != kNoInstruction;
  select(instruction);
}

void Workspace::go_to(const Selection& wanted) {
  jumped_ |= wanted != selection;
  selection = wanted;
  range = range.showing(static_cast<double>(selection.cursor));
}

void Workspace::jump_to(InstructionIndex instruction) {
  go_to(instruction);
  view = std::ranges::count(run().code.conflicts, instruction) > 0 ? View::Lds : View::Code;
  if (view == View::Code) page("counters") = 0;
}

void Workspace::jump_to(const Finding& finding) {
  if (finding.instructions.empty()) {
    view = finding.kind == kOutputsChanged ? View::Compare : View::Timeline;
    return;
  }
  jump_to(finding.instructions.front());
  if (finding.severity == Severity::Error) view = View::Code;
}

void Workspace::step_through(const std::vector<InstructionIndex>& ranking, int direction) {
  if (ranking.empty()) return;
  const std::int64_t count = std::ssize(ranking);
  const std::int64_t at = std::ranges::find(ranking, selection.instruction) - ranking.begin();
  go_to(ranking[at == count ? 0 : (at + direction + count) % count]);
}

void Workspace::zoom_to_selection() {
  constexpr double kLeastCycles = 360;
  const Event* selected = event();
  const auto begin = static_cast<double>(selected != nullptr ? selected->attempt : selection.cursor);
  const double length = selected != nullptr ? selected->stall + std::max(selected->hold, selected->latency) : 0;
  const double shown = std::max(2 * length, kLeastCycles);
  range = {begin - shown / 3, begin + shown * 2 / 3};
  view = View::Timeline;
  jumped_ = true;
}

void Workspace::show_cu(CuId cu, std::optional<std::uint64_t> workgroup, std::optional<Cycle> cycle) {
  session.show_cu(cu);
  view = View::Timeline;
  jumped_ = true;
  if (workgroup) arrive_ = [this, workgroup, cycle] { show_workgroup(*workgroup, cycle); };
}

void Workspace::show_workgroup(std::uint64_t workgroup, std::optional<Cycle> cycle) {
  const std::vector<WaveTrace>& waves = run().result.recording.waves;
  int chosen = kNoWave;
  for (int index = 0; index < std::ssize(waves); ++index) {
    const WaveTrace& wave = waves[index];
    if (wave.workgroup != workgroup || wave.events.empty() || CuId{wave.xcd, wave.cu} != timeline_->cu()) continue;
    const TimeRange life{static_cast<double>(wave.begin), static_cast<double>(wave.events.back().end())};
    range = chosen == kNoWave ? life : range.joined(life);
    if (chosen == kNoWave || (cycle && event_at(waves[chosen], *cycle) == nullptr)) chosen = index;
  }
  if (chosen == kNoWave) {
    return session.set_error(fmt::format(
        "Workgroup {} is not in the recording{}.", workgroup,
        run().result.sampled ? " of a sampled launch. To record it, turn off sampling in the launch editor (L)" : ""));
  }
  const std::vector<Event>& events = waves[chosen].events;
  const Cycle last = std::max(events.back().end() - 1, events.front().attempt);
  selection = at_moment(*timeline_, {.wave = chosen}, std::clamp(cycle.value_or(0), events.front().attempt, last));
  range = range.zoomed(range.at(0.5), 1.3).within(timeline_->span());
}

void Workspace::visit(const Place& place) {
  view = place.view;
  if (place.cu != timeline_->cu()) session.show_cu(place.cu);
  arrive_ = [this, place] { stand_at(place); };
}

// The place may be from before an edit, or from a file.
void Workspace::stand_at(const Place& place) {
  const std::vector<WaveTrace>& waves = run().result.recording.waves;
  const auto [instruction, wave, cursor] = place.selection;
  const bool has_wave = wave >= 0 && wave < std::ssize(waves) && !waves[wave].events.empty() &&
                        CuId{waves[wave].xcd, waves[wave].cu} == timeline_->cu();
  selection = at_moment(*timeline_, {.wave = has_wave ? wave : kNoWave}, cursor);
  if (has_wave) selection.wave = wave;
  if (instruction < run().program().instructions.size()) selection.instruction = instruction;
  range = place.range;
}

void Workspace::travel(int direction) {
  if (!can_travel(direction)) return;
  visit(trail_.follow(direction, here()));
  left_.reset();
}

void Workspace::follow_jumps() {
  if (std::exchange(jumped_, false) || (left_ && left_->view != view)) {
    if (left_) trail_.leave(*left_);
  }
  if (arrive_ && session.pending() == nullptr) std::exchange(arrive_, nullptr)();
  left_ = here();
}

bool Workspace::is_listed(const Bookmark& bookmark) const { return bookmark.kernel == run().program().name; }

void Workspace::toggle_bookmark() {
  const auto is_here = [&](const Bookmark& one) {
    return is_listed(one) && one.place.cu == timeline_->cu() && one.place.selection.cursor == selection.cursor;
  };
  if (std::erase_if(bookmarks, is_here) > 0) return;
  const bool named = selection.instruction != kNoInstruction;
  bookmarks.push_back(
      {named ? run().instruction(selection.instruction).mnemonic : "bookmark", run().program().name, here()});
  bookmarks.back().place.view = View::Timeline;
  rank_by<std::less<>>(bookmarks, [](const Bookmark& one) { return one.place.selection.cursor; });
}

void Workspace::visit(const Bookmark& bookmark) {
  jumped_ = true;
  visit(bookmark.place);
}

void Workspace::visit_next_bookmark(int direction) {
  std::vector<Bookmark> listed = bookmarks;
  std::erase_if(listed, [&](const Bookmark& one) { return !is_listed(one); });
  if (listed.empty()) return;
  if (direction < 0) std::ranges::reverse(listed);
  const auto next = std::ranges::find_if(
      listed, [&](const Bookmark& one) { return (one.place.selection.cursor - selection.cursor) * direction > 0; });
  visit(next != listed.end() ? *next : listed.front());
}

}  // namespace cdnasim::gui
