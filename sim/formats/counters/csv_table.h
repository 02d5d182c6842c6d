// A CSV file as a profiler writes it or a spreadsheet saves it again: any of three delimiters, a byte-order mark,
// title rows, blank rows, any letter case in the header, and the number formats that go with the delimiter.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cdnasim {

struct CsvNumber {
  double value = 0;
  double step = 0;  ///< Of its last digit if it has an exponent, as 7.16E+14 has; else 0.
};

std::string upper_case(std::string_view text);

struct CsvRow {
  std::filesystem::path file;
  char delimiter = ',';
  std::vector<std::string> header;  ///< In capitals.
  std::vector<std::string> cells;   ///< As many as the header's, trimmed.
  long line = 0;
  std::map<std::string, std::size_t, std::less<>> columns;  ///< Where each name first stands in the header.

  /// By a name in capitals.
  std::optional<std::size_t> find_column(std::string_view name) const;

  /// Empty if there is no such column.
  std::string optional_text(std::string_view column) const { return find_column(column) ? text(column) : ""; }

  // These throw InputError for a missing column or a cell that is no number.
  const std::string& text(std::string_view column) const;
  CsvNumber number(std::size_t column) const;
  CsvNumber number(std::string_view column) const;
  std::uint64_t count(std::string_view column) const;

  [[noreturn]] void fail(const std::string& cause) const;
};

/// Calls `visit` for each row below the header, which is the first row to name `key_column`. The file may be
/// compressed with gzip, and is never held in memory. Throws InputError.
void read_csv(const std::filesystem::path& file, std::string_view key_column,
              const std::function<void(const CsvRow&)>& visit);

}  // namespace cdnasim
