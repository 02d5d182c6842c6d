// A table of any length, whose titles stay in sight and sort it, and which can be saved as CSV.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ui/gui/widgets/paint.h"

namespace cdnasim::gui {

struct DataColumn {
  std::string_view title;
  float width = 0;  ///< At scale 1. The columns with none share what is left.
  Align align = Align::Left;
  std::string_view meaning;
};

struct DataCell {
  std::string text;
  Color color = kText;
  std::optional<double> number;  ///< What sorting and CSV take in place of the text.
  Font font = Font::Text;
};

/// A figure in a few digits, with its exact value behind it.
DataCell number_cell(double value, Color color = kText);

struct DataTable {
  const char* name;
  std::span<const DataColumn> columns;
  std::size_t rows = 0;
  std::function<std::vector<DataCell>(std::size_t row)> cells;  ///< Called for the rows in sight.
  std::function<bool(std::size_t row)> is_selected;
  std::function<void(std::size_t row, const Box&)> decorate;  ///< Called while the row is the last item.
  bool sorts = true;
  std::uint64_t version = 0;            ///< Changes when the rows do, so that they are sorted again.
  std::optional<std::size_t> revealed;  ///< A row to scroll to, of a table that does not sort.
};

/// Fills the rest of the window. Returns the row that was clicked.
std::optional<std::size_t> draw_table(const DataTable& table);

/// The mark of a column that the rows are sorted by.
inline std::string_view sort_mark(bool descending) { return descending ? "↓" : "↑"; }

}  // namespace cdnasim::gui
