#include "ui/gui/panels/schedule_panel.h"

#include <fmt/core.h>

#include "sim/tools/schedule/generate/schedule_text.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/widgets/copying.h"
#include "ui/gui/widgets/keys.h"

namespace cdnasim::gui {
namespace {

constexpr int kListedScheduleStalls = 12;

bool same_instruction(const Step& a, const Step& b) { return a.stream == b.stream && a.entry == b.entry; }

Activity step_activity(const Schedule& schedule, const Step& step) {
  const Stream family = family_of(step.stream);
  if (family == Stream::GrA) return Activity::Memory;
  if (family == Stream::LrA0 || family == Stream::LrA1 || family == Stream::LwA) return Activity::Lds;
  if (is_pack(family)) return Activity::Valu;
  if (family == Stream::Sync) return schedule.sync[step.entry].barrier ? Activity::Barrier : Activity::LdsStall;
  return Activity::Scalar;
}

std::string sync_text(const SyncOp& sync) {
  if (sync.barrier) return "barrier";
  const auto part = [](const char* name, int count) {
    return count == kNoCondition ? "" : fmt::format(" {}={}", name, count);
  };
  return "wait" + part("dscnt", sync.dscnt) + part("vlcnt", sync.vlcnt);
}

const StepTiming* timing_of(const ScheduleReport& report, int path, const Step& step) {
  if (path >= std::ssize(report.timing.paths)) return nullptr;
  const std::vector<StepTiming>& steps = report.timing.paths[path];
  const auto found = std::ranges::find(steps, step, &StepTiming::step);
  return found != steps.end() ? &*found : nullptr;
}

bool is_faulty(const ScheduleReport& report, int path, const Step& step) {
  return std::ranges::any_of(report.findings, [&](const ScheduleFinding& finding) {
    const SchedulePosition position{path, step};
    return finding.severity == Severity::Error &&
           std::ranges::count(finding.positions, position) + std::ranges::count(finding.others, position) > 0;
  });
}

void step_facts(const Schedule& schedule, const ScheduleReport& report, int path, const Step& step) {
  heading(schedule.describe(step), step.stream == Stream::Sync ? sync_text(schedule.sync[step.entry]) : "");
  const StepTiming* timing = timing_of(report, path, step);
  if (timing == nullptr) return;
  fact("Cycles", compact(timing->cycles));
  if (timing->stall >= 0.05) fact(describe(timing->cause), compact(timing->stall), kWarning);
}

}  // namespace

const Schedule& SchedulePanel::schedule() const {
  const Variant* pending = session().pending();
  return pending != nullptr && pending->schedule ? *pending->schedule : *run().schedule;
}

void SchedulePanel::draw() {
  if (!run().schedule && !result().loops.empty()) return loop_.draw();
  if (!run().schedule) {
    return empty_state("This kernel ran no loop",
                       "This view shows a kernel's hottest loop, or a hipBLASLt schedule, against its MFMAs: drag an "
                       "instruction, and see the cycles change.",
                       [&] {
                         if (button("Open a schedule…", {}, true)) workspace().wanted_file = FilePurpose::Open;
                         offer_examples(workspace(), "schedules");
                       });
  }
  path_ = std::min(path_, schedule().code_paths - 1);
  if (chosen_ && chosen_->entry >= schedule().length_of(chosen_->stream)) chosen_.reset();
  if (chosen_) chosen_->index = schedule().find(chosen_->stream)->on(path_)[chosen_->entry];
  if (const int direction = pressed(Key::StepInstruction); direction != 0 && chosen_)
    move_chosen(chosen_->index + direction);
  if (const int rows = pressed(Key::Row), entries = pressed(Key::StepCycle); rows != 0 || entries != 0)
    choose_neighbour(rows, entries);
  const Draw slots = in_pane("schedule", [&] {
    draw_toolbar();
    draw_grid();
  });
  divide("schedule", Axis::Stacked, 0.7F, slots, [&] {
    divide("schedule details", Axis::SideBySide, 0.36F, in_pane("chosen", [&] { draw_chosen(); }),
           in_pane("findings", [&] { draw_findings(); }));
  });
}

void SchedulePanel::draw_timing() const {
  const ScheduleTiming& timing = report().timing;
  caption(fmt::format("{} cycles a turn · MFMA {:.1f}% busy", rounded(timing.cycles_per_iteration),
                      100 * timing.mfma_efficiency),
          kText, Font::Strong);
  hint(
      "As cdnasim schedule reports it. The time and the other views are those of the whole launch, which starts cold.");
  const Run* baseline = workspace().chosen_baseline();
  if (baseline != nullptr && baseline->schedule_report) {
    const double before = baseline->schedule_report->timing.cycles_per_iteration;
    ImGui::SameLine();
    caption(change_text(before, timing.cycles_per_iteration),
            run().is_wrong() ? kDim : change_color(before, timing.cycles_per_iteration), Font::Strong);
  }
  if (!report().baseline) return;
  ImGui::SameLine();
  caption(fmt::format("TensileLite's default: {:.1f}%", 100 * report().baseline->mfma_efficiency));
}

void SchedulePanel::draw_toolbar() {
  draw_timing();
  ImGui::SameLine();
  caption(report().clean() ? "no race found" : "has errors", report().clean() ? kGood : kBad, Font::Strong);
  same_line_if_fits(text_width(schedule().shape.text()));
  caption(schedule().shape.text());
  for (int path = 0; path < schedule().code_paths && schedule().code_paths > 1; ++path) {
    same_line_if_fits(px(70));
    if (button(fmt::format("Path {}", path), "A move changes only the path on show", path == path_)) path_ = path;
  }
  if (next_button("Copy as Python")) copy_text(print_commented_schedule(schedule()));
  if (next_button("Export…")) workspace().wanted_file = FilePurpose::Save;
  legend({Activity::Barrier, Activity::Memory, Activity::Lds, Activity::Valu, Activity::Scalar, Activity::PipeStall,
          Activity::LdsStall, Activity::MemoryStall});
  same_line_if_fits(px(100));
  legend_entry("in an error", color_of(Activity::Conflict));
}

void SchedulePanel::draw_grid() {
  const std::vector<StreamPlan> streams = schedule().streams;  // A drop replaces the schedule while it is drawn.
  const int rows = static_cast<int>(streams.size());
  Box grid = canvas("slots", 0, std::max(ImGui::GetContentRegionAvail().y, px(66) + px(14) * rows));
  Box names = grid.cut_left(px(84));
  std::map<int, Mix> stalls;
  if (path_ < std::ssize(report().timing.paths)) {
    for (const StepTiming& timing : report().timing.paths[path_])
      add_stall(stalls, timing.step.index, timing.cause, timing.stall);
  }
  slot_grid().draw_head(names, grid, "after MFMA", stalls);
  for (int row = 0; row < rows; ++row) {
    label(names.row(row, rows), schedule().name_of(streams[row].stream), {kText, Font::SmallMono});
    draw_stream(streams[row], grid.row(row, rows));
  }
  if (!dragging_) return;
  const int slot = slot_grid().slot_at(grid, ImGui::GetMousePos().x);
  fill(slot_grid().box(grid, slot), faded(kText, 0.2F));
  if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) return;
  dragging_ = false;
  if (chosen_) move_chosen(slot);
}

void SchedulePanel::draw_stream(const StreamPlan& plan, const Box& row) {
  slot_grid().draw_row(row);
  const std::vector<int>& slots = plan.on(path_);
  for (int entry = 0; entry < std::ssize(slots); ++entry) {
    const auto sharing = std::ranges::count(slots, slots[entry]),
               before = std::count(slots.begin(), slots.begin() + entry, slots[entry]);
    draw_step({plan.stream, entry, slots[entry]},
              slot_grid().box(row, slots[entry]).row(static_cast<int>(before), static_cast<int>(sharing)));
  }
}

void SchedulePanel::draw_step(const Step& step, const Box& box) {
  const Color color =
      is_faulty(report(), path_, step) ? color_of(Activity::Conflict) : color_of(step_activity(schedule(), step));
  fill_cell(box, color);
  std::string mark = std::to_string(step.entry);
  if (step.stream == Stream::Sync) mark = schedule().sync[step.entry].barrier ? "B" : "W";
  label_if_fits(box.inset(0, px(1)), is_faulty(report(), path_, step) ? "!" : mark,
                {ink_on(color), Font::Small, Align::Center});
  landmark(fmt::format("{}[{}]", schedule().name_of(step.stream), step.entry), box);
  if (chosen_ && same_instruction(*chosen_, step)) outline(box.inset(-px(3), -px(3)), kText, 2);
  if (dragging_ || !ImGui::IsItemHovered() || !box.contains(ImGui::GetMousePos())) return;
  tooltip([&] { step_facts(schedule(), report(), path_, step); });
  if (!ImGui::IsItemClicked()) return;
  chosen_ = step;
  dragging_ = true;
}

void SchedulePanel::choose_neighbour(int rows, int entries) {
  std::vector<StreamPlan> streams = schedule().streams;
  std::erase_if(streams, [&](const StreamPlan& plan) { return plan.on(path_).empty(); });
  if (streams.empty()) return;
  const auto row =
      chosen_ ? std::ranges::find(streams, chosen_->stream, &StreamPlan::stream) - streams.begin() + rows : 0;
  const StreamPlan& plan = streams[std::clamp<std::int64_t>(row, 0, std::ssize(streams) - 1)];
  const std::vector<int>& slots = plan.on(path_);
  const auto wanted = !chosen_    ? 0
                      : rows == 0 ? chosen_->entry + entries
                                  : std::ranges::lower_bound(slots, chosen_->index) - slots.begin();
  const auto entry = static_cast<int>(std::clamp<std::int64_t>(wanted, 0, std::ssize(slots) - 1));
  chosen_ = Step{plan.stream, entry, slots[entry]};
}

void SchedulePanel::move_chosen(int slot) {
  const Step step = *chosen_;
  if (slot == step.index || slot < -1 || slot >= schedule().shape.mfmas()) return;
  session().edit_schedule(fmt::format("Move {} to {}", schedule().describe(step), slot), [&](Schedule& edited) {
    move_instruction(edited, step.stream, step.entry, slot, edited.code_paths > 1 ? path_ : kAllPaths);
    const std::vector<int>& slots = edited.find(step.stream)->on(path_);
    if (slots[step.entry] != slot) chosen_->entry = static_cast<int>(std::ranges::find(slots, slot) - slots.begin());
  });
}

void SchedulePanel::add_sync_op(const SyncOp& sync) {
  const int slot = chosen_->index;
  session().edit_schedule(fmt::format("Add a {} at {}", sync_text(sync), slot),
                          [&](Schedule& edited) { chosen_ = Step{Stream::Sync, add_sync(edited, sync, slot), slot}; });
}

void SchedulePanel::draw_worst_stalls() {
  auto stalls = report().timing.stalls();
  std::erase_if(stalls, [&](const auto& stall) { return stall.first != path_; });
  if (!stalls.empty()) heading("Worst stalls", "cycles a turn");
  for (int id = 0; id < std::min<int>(std::ssize(stalls), kListedScheduleStalls); ++id) {
    const StepTiming& timing = stalls[id].second;
    Box box;
    if (row_button(id, false, box) && timing.step.stream != Stream::Mfma) chosen_ = timing.step;
    label(box.cut_right(px(44)), compact(timing.stall), {kWarning, Font::Text, Align::Right});
    box.cut_left(label(box, run().schedule->describe(timing.step), {kText, Font::SmallMono}) + px(8));
    label(box, describe(timing.cause), {kDim, Font::Small});
  }
}

void SchedulePanel::draw_chosen() {
  if (!chosen_ || chosen_->entry >= schedule().length_of(chosen_->stream)) {
    paragraph(
        "Drag an instruction to another slot, or choose it and press ← or →. Choose one with a click, or with ↑, ↓, "
        "Shift+← and Shift+→. A wait then shows its counts.",
        kDim);
    return draw_worst_stalls();
  }
  const Step step = *chosen_;
  step_facts(schedule(), report(), path_, step);
  if (step.stream == Stream::Sync && !schedule().sync[step.entry].barrier) {
    for (const auto& [name, count, most] :
         {std::tuple("dscnt", &SyncOp::dscnt, kMaxLgkmcnt), {"vlcnt (-1: any)", &SyncOp::vlcnt, kMaxVmcnt}}) {
      int value = schedule().sync[step.entry].*count;
      if (!stepper(name, value)) continue;
      session().edit_schedule("Change " + schedule().describe(step), [&](Schedule& edited) {
        edited.sync[step.entry].*count = std::clamp(value, kNoCondition, most);
      });
    }
  }
  if (button("Add a wait")) add_sync_op({.dscnt = 0});
  if (next_button("Add a barrier")) add_sync_op({.barrier = true});
  if (step.stream != Stream::Sync) return;
  if (!next_button("Remove")) return;
  session().edit_schedule("Remove " + schedule().describe(step),
                          [&](Schedule& edited) { remove_sync(edited, step.entry); });
  chosen_.reset();
}

void SchedulePanel::draw_findings() {
  heading("Findings");
  if (report().findings.empty()) paragraph("No race or missing wait was found.", kDim);
  for (int id = 0; const ScheduleFinding& finding : report().findings) {
    card(id++, color_of(finding.severity), [&] {
      paragraph(fmt::format("{}: {}", name_of(finding.severity), finding.message));
      if (!finding.fix.empty()) paragraph(finding.fix, kDim);
      const auto position = std::ranges::find_if(
          finding.positions, [](const SchedulePosition& p) { return p.step.stream != Stream::Mfma; });
      ImGui::BeginDisabled(position == finding.positions.end());
      if (button("Show me")) {
        path_ = position->path;
        chosen_ = position->step;
      }
      ImGui::EndDisabled();
      ImGui::BeginDisabled(session().pending() != nullptr);  // Its entries are those of the schedule that was checked.
      if (finding.edit && next_button("Apply the fix", finding.fix, true))
        session().edit_schedule(finding.fix, [&](Schedule& edited) { finding.edit->apply(edited); });
      ImGui::EndDisabled();
    });
  }
  for (const std::string& assumption : report().assumptions) paragraph(assumption, kDim, Font::Small);
}

}  // namespace cdnasim::gui
