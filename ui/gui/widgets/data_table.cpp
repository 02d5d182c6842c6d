#include "ui/gui/widgets/data_table.h"

#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "sim/support/ranking.h"
#include "ui/gui/logic/words.h"
#include "ui/gui/widgets/focus.h"
#include "ui/gui/widgets/transcript.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {
namespace {

struct RowOrder {
  int column = -1;
  bool descending = false;
  std::vector<std::size_t> rows;  // Empty while they are in their own order.
  std::uint64_t version = 0;

  std::size_t at(std::size_t place) const { return rows.empty() ? place : rows[place]; }
};

std::vector<Box> column_boxes(Box line, std::span<const DataColumn> columns) {
  float left = line.width, sharing = 0;
  for (const DataColumn& column : columns) {
    left -= px(column.width);
    sharing += column.width == 0;
  }
  std::vector<Box> boxes;
  for (Align previous = Align::Left; const DataColumn& column : columns) {
    boxes.push_back(line.cut_left(column.width > 0 ? px(column.width) : std::max(std::floor(left / sharing), px(20))));
    if (std::exchange(previous, column.align) == Align::Right && column.align == Align::Left)
      boxes.back().cut_left(px(10));
  }
  return boxes;
}

void sort_rows(const DataTable& table, RowOrder& order) {
  order.version = table.version;
  order.rows.resize(order.column < 0 ? 0 : table.rows);
  std::iota(order.rows.begin(), order.rows.end(), 0);
  const auto key = [&](std::size_t row) {
    const DataCell cell = table.cells(row)[order.column];
    return std::pair(cell.number, cell.text);
  };
  order.descending ? rank_by(order.rows, key) : rank_by<std::less<>>(order.rows, key);
}

/// A title sorts one way, then the other, and then not at all. Figures start with the largest.
void draw_titles(const DataTable& table, RowOrder& order) {
  const Box line = reserve(ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize, px(16));
  const ImVec2 below = ImGui::GetCursorScreenPos();
  const std::vector<Box> boxes = column_boxes(line, table.columns);
  for (int index = 0; index < std::ssize(boxes); ++index) {
    const DataColumn& column = table.columns[index];
    const bool sorted = order.column == index, figures = column.align == Align::Right;
    const std::string title(column.title);
    ImGui::SetCursorScreenPos(boxes[index].min());
    if (!table.sorts) {
      reserve(boxes[index].width, line.height);
      hint(column.meaning);
    } else if (blank_control("Sort by " + title, boxes[index].width, line.height, column.meaning)) {
      order = {sorted && order.descending != figures ? -1 : index, sorted ? !order.descending : figures};
      sort_rows(table, order);
    }
    label(boxes[index].inset(px(4), 0), sorted ? std::string(sort_mark(order.descending)) + title : title,
          {sorted ? kText : kDim, Font::Small, column.align});
  }
  ImGui::SetCursorScreenPos(below);
}

Sheet whole_sheet(const DataTable& table, const RowOrder& order) {
  Sheet sheet{.rows = {{}}};
  for (const DataColumn& column : table.columns) sheet.rows[0].emplace_back(column.title);
  for (std::size_t place = 0; place < table.rows; ++place) {
    sheet.rows.emplace_back();
    for (const DataCell& cell : table.cells(order.at(place)))
      sheet.rows.back().push_back(cell.number ? exact(*cell.number) : cell.text);
  }
  return sheet;
}

}  // namespace

DataCell number_cell(double value, Color color) { return {compact(value), color, value}; }

std::optional<std::size_t> draw_table(const DataTable& table) {
  static std::map<std::string, RowOrder> orders;
  RowOrder& order = orders[table.name];
  if (order.column >= std::ssize(table.columns)) order = {};
  if (order.column >= 0 && (order.version != table.version || order.rows.size() != table.rows)) sort_rows(table, order);
  offer_table(table.name, [&] { return whole_sheet(table, order); });
  ImGui::PushID(table.name);
  draw_titles(table, order);
  std::optional<std::size_t> clicked;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), 0});
  if (ImGui::BeginChild("rows", {}, false, ImGuiWindowFlags_AlwaysVerticalScrollbar)) {
    visible_rows(table.rows, line_height(), [&](int place) {
      const std::size_t row = order.at(place);
      Box line;
      if (row_button(place, table.is_selected && table.is_selected(row), line, line_height())) clicked = row;
      if (table.decorate) table.decorate(row, line);
      const std::vector<Box> boxes = column_boxes(line, table.columns);
      for (std::size_t index = 0; const DataCell& cell : table.cells(row)) {
        label(boxes[index].inset(px(4), 0), cell.text, {cell.color, cell.font, table.columns[index].align});
        ++index;
      }
    });
    if (table.revealed) scroll_to_row(*table.revealed, line_height());
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
  ImGui::PopID();
  return clicked;
}

}  // namespace cdnasim::gui
