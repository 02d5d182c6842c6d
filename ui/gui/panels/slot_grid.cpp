#include "ui/gui/panels/slot_grid.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "ui/gui/logic/words.h"

namespace cdnasim::gui {

int SlotGrid::slot_at(const Box& row, float x) const {
  return std::clamp(static_cast<int>(std::floor(share(x - row.x, row.width) * (slots + 1))) - 1, -1, slots - 1);
}

void SlotGrid::draw_head(Box& names, Box& grid, std::string_view unit, const std::map<int, Mix>& stalls) const {
  constexpr float kLeastScale = 16;
  label(names.cut_top(px(18)), unit, {kDim, Font::Small});
  const Box ruler = grid.cut_top(px(18));
  const int step = static_cast<int>(round_step(std::max(px(34) * slots / std::max(grid.width, 1.0F), 1.0F)));
  for (int slot = 0; slot < slots; slot += step)
    label(box(ruler, slot).inset(-px(14), 0), std::to_string(slot), {kDim, Font::Small, Align::Center});

  label(names.cut_top(px(48)), "stall cycles", {kDim, Font::Small});
  const Box row = grid.cut_top(px(48)).inset(0, px(2));
  fill(row, kBackground);
  const auto total = [](const Mix& mix) { return std::accumulate(mix.begin(), mix.end(), 0.0F); };
  float most = kLeastScale;
  for (const auto& [slot, mix] : stalls) most = std::max(most, total(mix));
  for (const auto& [slot, mix] : stalls) {
    Box bar = box(row, slot);
    if (bar.contains(ImGui::GetMousePos())) hint(fmt::format("{} stall cycles at {}", compact(total(mix)), slot));
    for (int i = 0; i < kActivities; ++i)
      fill_cell(bar.cut_bottom(std::round(row.height * mix[i] / most)), color_of(static_cast<Activity>(i)));
  }
  label({row.x + px(4), row.y, px(60), px(14)}, compact(most), {kDim, Font::Small});
}

void SlotGrid::draw_row(const Box& row) const {
  for (int slot = -1; slot < slots; ++slot) fill_cell(box(row, slot), slot % 10 == 0 ? kRaised : rgb(0x21252D));
}

void add_stall(std::map<int, Mix>& stalls, int slot, Cause cause, double cycles) {
  if (cause != Cause::MfmaBusy && cause != Cause::Issue)
    stalls[slot].of(activity_of(cause)) += static_cast<float>(cycles);
}

}  // namespace cdnasim::gui
