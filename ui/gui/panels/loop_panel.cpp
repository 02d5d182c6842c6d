#include "ui/gui/panels/loop_panel.h"

#include <algorithm>

#include <fmt/core.h>

#include "ui/gui/panels/parts.h"
#include "ui/gui/widgets/keys.h"

namespace cdnasim::gui {
namespace {

struct LoopRow {
  const char* name;
  Activity activity;
  bool (*holds)(const TimingClass&);
};

/// An instruction is in the first that holds it.
constexpr LoopRow kLoopRows[] = {
    {"MFMA", activity_of(Unit::Mfma), [](const TimingClass& t) { return t.unit == Unit::Mfma; }},
    {"memory", Activity::Memory, [](const TimingClass& t) { return t.unit == Unit::Vmem || t.unit == Unit::Smem; }},
    {"LDS read", Activity::Lds, [](const TimingClass& t) { return t.unit == Unit::Lds && t.lds.dwords_returned > 0; }},
    {"LDS write", Activity::Lds, [](const TimingClass& t) { return t.unit == Unit::Lds; }},
    {"vector", Activity::Valu, [](const TimingClass& t) { return t.unit == Unit::Valu; }},
    {"barrier", Activity::Barrier, [](const TimingClass& t) { return t.kind == TimingKind::Barrier; }},
    {"wait", Activity::LdsStall,
     [](const TimingClass& t) { return t.kind == TimingKind::WaitCount || t.kind == TimingKind::Nop; }},
    {"scalar", Activity::Scalar, [](const TimingClass& /*other*/) { return true; }}};

/// Without MFMAs, a loop is cut into at most this many slots.
constexpr int kMostPlainSlots = 100;

}  // namespace

void LoopPanel::draw() {
  if (std::exchange(laid_out_, run().id) != run().id) lay_out();
  if (const int direction = pressed(Key::StepInstruction); direction != 0 && chosen() != nullptr)
    move_chosen(chosen()->slot + direction);
  if (const int direction = pressed(Key::StepCycle) + pressed(Key::Row); direction != 0) {
    const std::int64_t wanted = chosen() != nullptr ? chosen() - cells_.data() + direction : 0;
    workspace().select(cells_[std::clamp<std::int64_t>(wanted, 0, std::ssize(cells_) - 1)].step.instruction);
  }
  const Draw slots = in_pane("loop", [&] {
    draw_toolbar();
    draw_grid();
  });
  divide("loop", Axis::Stacked, 0.5F, slots, [&] {
    divide("loop details", Axis::SideBySide, 0.36F, in_pane("chosen", [&] { draw_chosen(); }),
           in_pane("access", [&] { draw_access(); }));
  });
}

void LoopPanel::lay_out() {
  const std::vector<LoopStep> steps = steps_of(result(), result().loops.front());
  const auto count = static_cast<int>(steps.size());
  has_mfmas_ = steps.back().index >= 0;
  const int per_slot = divide_up(count, kMostPlainSlots);
  grid_.slots = has_mfmas_ ? steps.back().index + 1 : divide_up(count, per_slot);
  cells_.clear();
  sharing_.clear();
  for (const LoopStep& step : steps) {
    const auto holds = [&](const LoopRow& row) { return row.holds(run().timing[step.instruction]); };
    const auto row = static_cast<int>(std::ranges::find_if(kLoopRows, holds) - std::begin(kLoopRows));
    const int slot = has_mfmas_ ? step.index : static_cast<int>(cells_.size()) / per_slot;
    cells_.push_back({step, slot, row, sharing_[{row, slot}]++});
  }
}

const LoopPanel::Cell* LoopPanel::chosen() const {
  const InstructionIndex place = selection().instruction - cells_.front().step.instruction;
  return place < cells_.size() ? &cells_[place] : nullptr;
}

bool LoopPanel::may_edit() const {
  return session().can_edit() && session().pending() == nullptr && !worker_.status().busy;
}

void LoopPanel::draw_toolbar() {
  const Loop& loop = result().loops.front();
  caption(fmt::format("{} cycles a turn{}", rounded(loop.cycles_per_iteration),
                      has_mfmas_ ? fmt::format(" · MFMA {:.1f}% busy", 100 * loop.mfma_efficiency) : ""),
          kText, Font::Strong);
  ImGui::SameLine();
  caption(fmt::format("lines {}-{}", run().instruction(loop.first).line, run().instruction(loop.last).line));
  ImGui::BeginDisabled(!may_edit() || run().preview);
  if (next_button("Search for a faster order",
                  "As cdnasim schedule --optimize. The result is an edit that can be undone")) {
    rewrite("Reorder the loop", [](const Run& from, const Worker::Context& context) {
      const auto progress = [&](int timed, double /*best*/) {
        context.stage(fmt::format("Searching: {} orders timed", with_commas(timed)));
        return true;
      };
      const OptimizedLoop found = optimize_loop({*from.job, from.result}, {.progress = progress});
      return found.improved ? Rewrite{found.loop.job.program->listing, ""}
                            : Rewrite{"", "The search found nothing faster."};
    });
  }
  ImGui::EndDisabled();
  legend_entry("bank conflict", color_of(Activity::Conflict));
}

void LoopPanel::draw_grid() {
  constexpr int kRows = std::size(kLoopRows);
  Box area = canvas("loop slots", 0, std::max(ImGui::GetContentRegionAvail().y, px(66) + px(14) * kRows));
  Box names = area.cut_left(px(84));
  std::map<int, Mix> stalls;
  for (const Cell& cell : cells_) add_stall(stalls, cell.slot, cell.step.cause, cell.step.stall);
  grid_.draw_head(names, area, has_mfmas_ ? "after MFMA" : "place", stalls);
  for (int row = 0; row < kRows; ++row) {
    label(names.row(row, kRows), kLoopRows[row].name, {kText, Font::Small});
    grid_.draw_row(area.row(row, kRows));
  }
  for (const Cell& cell : cells_)
    draw_cell(cell,
              grid_.box(area.row(cell.row, kRows), cell.slot).row(cell.before, sharing_.at({cell.row, cell.slot})));
  if (!dragging_) return;
  const int slot = grid_.slot_at(area, ImGui::GetMousePos().x);
  fill(grid_.box(area, slot), faded(kText, 0.2F));
  if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) return;
  dragging_ = false;
  if (chosen() != nullptr) move_chosen(slot);
}

void LoopPanel::draw_cell(const Cell& cell, const Box& box) {
  const InstructionIndex index = cell.step.instruction;
  const bool conflicts = cell.step.conflict_cycles > 0;
  const Color color = color_of(conflicts ? Activity::Conflict : kLoopRows[cell.row].activity);
  fill_cell(box, color);
  if (conflicts) label_if_fits(box, "!", {ink_on(color), Font::Small, Align::Center});
  landmark(fmt::format("line {}", run().instruction(index).line), box);
  if (&cell == chosen()) outline(box.inset(-px(3), -px(3)), kText, 2);
  if (dragging_ || !ImGui::IsItemHovered() || !box.contains(ImGui::GetMousePos())) return;
  tooltip([&] { instruction_facts(run(), index); });
  if (!ImGui::IsItemClicked()) return;
  workspace().select(index);
  dragging_ = true;
}

void LoopPanel::draw_chosen() {
  if (chosen() != nullptr) return instruction_facts(run(), selection().instruction);
  paragraph(
      "Drag an instruction to another slot, or choose it and press ← or →. It takes along what depends on it, and "
      "the waits and wait states are placed afresh. ↑ and ↓ choose an instruction.",
      kDim);
}

void LoopPanel::draw_access() {
  const InstructionIndex index = selection().instruction;
  const LdsAccess* access = chosen() != nullptr ? run().lds_access(index, workspace().event()) : nullptr;
  if (access == nullptr)
    return paragraph("Choose an LDS instruction to see its lanes' addresses against the banks.", kDim);
  picture_.draw(explain_lds(*run().machine, run().timing[index].lds, *access), *access);
}

void LoopPanel::move_chosen(int slot) {
  const Cell& cell = *chosen();
  const auto target = std::ranges::find(cells_, slot, &Cell::slot);
  if (slot == cell.slot || slot < -1 || slot >= grid_.slots || !may_edit()) return;
  // A slot begins with its MFMA, and what is moved there follows that.
  const InstructionIndex place =
      target == cells_.end()
          ? cells_.front().step.instruction
          : target->step.instruction + (has_mfmas_ && slot >= 0 && slot < cell.slot && cell.row > 0 ? 1 : 0);
  const InstructionIndex moved = cell.step.instruction;
  rewrite(fmt::format("Move {} to {}", run().instruction(moved).mnemonic, slot),
          [=](const Run& from, const Worker::Context& /*context*/) {
            const Defines defines = from.job ? from.job->launch.defines : Defines{};
            return Rewrite{listing_with_move(from.program(), from.result.loops.front(), moved, place, defines), ""};
          });
}

void LoopPanel::rewrite(const std::string& description,
                        std::function<Rewrite(const Run&, const Worker::Context&)> work) {
  const int line =
      run().instruction(chosen() != nullptr ? selection().instruction : cells_.front().step.instruction).line;
  const auto task = [=, this, from = workspace().shared_run(), work = std::move(work)](const Worker::Context& context) {
    context.post([=, this, done = work(*from, context)] {
      if (!done.notice.empty()) workspace().notice = done.notice;
      if (done.listing.empty() || run().id != from->id || session().pending() != nullptr) return;
      session().edit_listing(description, [&](Listing& listing) { return listing.rewrite(done.listing, line); });
    });
  };
  worker_.start(task, [this](const std::string& message) { workspace().notice = message; });
}

}  // namespace cdnasim::gui
