// Pictures made of cells: the grid, the buffers and the LDS banks.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/analysis/wording.h"
#include "sim/isa/workgroup_ids.h"
#include "sim/report/pictures/picture.h"

namespace cdnasim {
namespace {

using enum Picture::Tone;

constexpr std::int64_t kMostCellsAcross = 96;

}  // namespace

Picture grid_map(const Result& result, double width, double height) {
  const std::int64_t plane = std::int64_t{result.grid[0]} * result.grid[1];
  if (plane == 0 || result.workgroup_spans.empty()) return {};
  std::int64_t columns = result.grid[1] > 1 ? result.grid[0] : squarest_columns(plane);
  if (result.grid[1] == 1 && 16 * columns * columns < plane) columns = std::llround(std::sqrt(plane));
  const std::int64_t rows = divide_up(plane, columns);
  const std::int64_t across = std::min(columns, kMostCellsAcross), down = std::min(rows, kMostCellsAcross);

  Picture picture{width};
  Picture::Point key{0, 8};
  for (int xcd = 0; xcd < result.xcds; ++xcd) picture.add_key(key, fmt::format("XCD {}", xcd), {Series, xcd});
  std::string note = fmt::format("{} by {}{}", columns, rows, result.grid[1] > 1 ? "" : ", folded from one dimension");
  if (across < columns || down < rows || result.grid[2] > 1) note += fmt::format("; the first {} by {}", across, down);
  picture.labels.push_back({{0, key.y + Picture::kLineHeight + 2}, note});
  const double top = key.y + 2 * Picture::kLineHeight;
  const double cell = std::clamp(std::floor(std::min(share(width, across), share(height - top, down))), 2.0, 32.0);
  const double gap = cell >= 6 ? 1 : 0;
  for (const WorkgroupSpan& span : result.workgroup_spans) {
    const auto number = static_cast<std::int64_t>(span.workgroup);
    const std::int64_t row = number / columns, column = number % columns;
    if (number >= plane || row >= down || column >= across) continue;
    picture.areas.push_back({cell * static_cast<double>(column),
                             top + cell * static_cast<double>(row),
                             cell - gap,
                             cell - gap,
                             {Series, span.xcd},
                             cell >= 6 ? fmt::format("Workgroup {}: XCD {}, CU {}", number, span.xcd, span.cu) : ""});
  }
  picture.height = top + cell * static_cast<double>(down);
  return picture;
}

Picture buffer_maps(const Result& result, double width) {
  constexpr double kShades = 4;
  Picture picture{width};
  for (const BufferStats& buffer : result.buffers) {
    const auto& [rows, columns, row_bytes, xcds] = buffer.map;
    if (xcds.empty() || rows * columns == 0) continue;
    picture.labels.push_back({{0, picture.height + 8},
                              fmt::format("{}, {}: {:.1f} XCDs read each line{}", buffer.name, byte_size(buffer.bytes),
                                          share(buffer.xcd_lines, buffer.distinct_lines),
                                          row_bytes > 0 ? "; rows of " + byte_size(row_bytes) : ""),
                              {Text}});
    const double step = std::floor(share(width, std::max<std::size_t>(xcds.size(), 4))),
                 side = std::min(step - 6, 128.0), top = picture.height + 19;
    const auto edge = [&](int cell, int cells) { return std::round(side * cell / cells); };
    for (int xcd = 0; xcd < std::ssize(xcds); ++xcd) {
      picture.areas.push_back(
          {step * xcd, top, side, side, {Panel}, fmt::format("What XCD {} read of {}", xcd, buffer.name)});
      const auto shade_at = [&](int row, int column) {
        return std::ceil(kShades * xcds[xcd][row * columns + column] / 255) / kShades;
      };
      for (int row = 0; row < rows; ++row) {
        for (int first = 0, end = 0; first < columns; first = end) {
          while (end < columns && shade_at(row, end) == shade_at(row, first)) ++end;
          if (shade_at(row, first) == 0) continue;
          picture.areas.push_back({step * xcd + edge(first, columns),
                                   top + edge(row, rows),
                                   edge(end, columns) - edge(first, columns),
                                   edge(row + 1, rows) - edge(row, rows),
                                   {Series, xcd, shade_at(row, first)}});
        }
      }
    }
    picture.height = top + side + 10;
  }
  return picture;
}

Picture bank_heatmap(const LdsExplanation& explanation, double width) {
  constexpr double kLanesWidth = 150, kRow = 18;
  if (explanation.groups.empty()) return {};
  Picture picture{width, kRow * static_cast<double>(explanation.groups.size() + 1)};
  const double cell = (width - kLanesWidth) / explanation.banks;
  picture.labels.push_back({{0, kRow / 2}, "lanes \\ bank"});
  for (int bank = 0; bank < explanation.banks; bank += 4)
    picture.labels.push_back(
        {{kLanesWidth + cell * (bank + 0.5), kRow / 2}, std::to_string(bank), {Dim}, Picture::Anchor::Middle});
  for (double y = kRow; const LaneGroupPasses& group : explanation.groups) {
    picture.labels.push_back({{0, y + kRow / 2}, lane_list(group.lanes)});
    std::vector<int> passes(explanation.banks);
    std::vector<LaneMask> lanes(explanation.banks);
    for (const BankTouch& touch : group.touches) {
      passes[touch.bank] = std::max(passes[touch.bank], touch.pass + 1);
      lanes[touch.bank] |= LaneMask{1} << touch.lane;
    }
    for (int bank = 0; bank < explanation.banks; ++bank) {
      const double x = kLanesWidth + cell * bank;
      Picture::Paint paint{passes[bank] == 0 ? Panel : Accent, 0, passes[bank] == 0 ? 1 : 0.45};
      if (passes[bank] > 1) paint = {Warning, 0, std::min(1.0, 0.4 + 0.12 * std::log2(passes[bank]))};
      picture.areas.push_back({x, y, cell - 1, kRow - 1, paint,
                               passes[bank] > 0 ? fmt::format("Bank {}: lanes {}", bank, lane_list(lanes[bank])) : ""});
      if (passes[bank] > 1)
        picture.labels.push_back(
            {{x + cell / 2, y + kRow / 2}, std::to_string(passes[bank]), {Text}, Picture::Anchor::Middle});
    }
    y += kRow;
  }
  return picture;
}

}  // namespace cdnasim
