#include "ui/gui/logic/sheet.h"

#include <csv.h>
#include <fmt/core.h>

namespace cdnasim::gui {
namespace {

bool is_formula(std::string_view cell) {
  if (cell.starts_with('=') || cell.starts_with('@')) return true;
  return (cell.starts_with('+') || cell.starts_with('-')) && cell.find_first_of("(|") != std::string_view::npos;
}

std::string csv_cell(std::string cell) {
  if (is_formula(cell)) cell.insert(0, "'");
  if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
  std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
  return quoted;
}

}  // namespace

std::string csv_text(const Sheet& sheet) {
  std::string text;
  for (const std::vector<std::string>& row : sheet.rows) {
    for (const std::string& cell : row) text.append(&cell == row.data() ? "" : ",").append(csv_cell(cell));
    text.push_back('\n');
  }
  return text;
}

std::string exact(double value) { return fmt::format("{:.15g}", value); }

}  // namespace cdnasim::gui
