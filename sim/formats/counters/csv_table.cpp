#include "sim/formats/counters/csv_table.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

#include <csv.h>
#include <fmt/core.h>
#include <zlib.h>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::size_t kMaxRowBytes = 4 * kMiB;
constexpr std::size_t kMaxFileBytes = 8192 * kMiB;
constexpr std::size_t kLongestNumber = 400;

/// The lines of a plain or gzip file, each with its line ending.
class LineSource {
 public:
  explicit LineSource(std::filesystem::path file) : file_(std::move(file)) {
    if (std::error_code error; !std::filesystem::is_regular_file(file_, error)) {
      throw InputError(file_, 0, "cannot read: " + (error ? error.message() : "not a file"));
    }
    if (std::filesystem::file_size(file_) > kMaxFileBytes) refuse_size();
    stream_.reset(gzopen(file_.c_str(), "rb"));
    if (!stream_) throw InputError(file_, 0, fmt::format("cannot read: {}", std::strerror(errno)));
  }

  /// Empty at the end.
  std::string_view next() {
    std::size_t end = pending_.find_first_of("\r\n", used_);
    // A CR at the end of what has been read may have its LF still to come.
    while (end >= pending_.size() - std::min<std::size_t>(1, pending_.size()) && refill()) {
      end = pending_.find_first_of("\r\n");
    }
    end = end == std::string::npos ? pending_.size() : end + (pending_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    const std::size_t start = std::exchange(used_, end);
    return std::string_view(pending_).substr(start, end - start);
  }

 private:
  [[noreturn]] void refuse_size() const {
    throw InputError(
        file_, 0,
        fmt::format("over the limit of {} MiB, or {} MiB in a row", kMaxFileBytes / kMiB, kMaxRowBytes / kMiB));
  }

  bool refill() {
    std::string piece(kMiB / 4, '\0');
    const int read = gzread(stream_.get(), piece.data(), piece.size());
    int status = Z_OK;
    gzerror(stream_.get(), &status);
    if (read < 0 || status != Z_OK) throw InputError(file_, 0, "the compressed file is damaged or cut short");
    if (read == 0) return false;
    piece.resize(read);
    if (total_ == 0 && piece.starts_with("SQLite format 3")) {
      throw InputError(file_, 0, "a database is read only as it is; unpack it first");
    }
    if (piece.find('\0') != std::string::npos) throw InputError(file_, 0, "not CSV text in UTF-8");
    if (total_ == 0 && piece.starts_with("\xEF\xBB\xBF")) piece.erase(0, 3);
    pending_.erase(0, std::exchange(used_, 0));
    total_ += read;
    if (total_ > kMaxFileBytes || pending_.size() > kMaxRowBytes) refuse_size();
    pending_ += piece;
    return true;
  }

  std::filesystem::path file_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> stream_{nullptr, &gzclose};
  std::string pending_;
  std::size_t used_ = 0, total_ = 0;
};

/// libcsv, which calls back from C and so must not see an exception.
class RowParser {
 public:
  explicit RowParser(char delimiter) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser_, delimiter);
    csv_set_blk_size(&parser_, 65536);
    csv_set_space_func(&parser_, [](unsigned char letter) { return letter == ' ' ? 1 : 0; });
  }
  ~RowParser() { csv_free(&parser_); }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;

  /// Takes one line, or nothing at the end of the file. False if quotes are unbalanced.
  bool feed(std::string_view line) {
    if (line.empty()) return csv_fini(&parser_, on_cell, on_row, this) == 0;
    return csv_parse(&parser_, line.data(), line.size(), on_cell, on_row, this) == line.size();
  }

  /// The row that the last line completed, if it did.
  std::vector<std::string> take() { return std::exchange(complete_, {}); }

 private:
  static void on_cell(void* text, std::size_t size, void* self) {
    static_cast<RowParser*>(self)->cells_.emplace_back(trim({static_cast<const char*>(text), size}));
  }
  static void on_row(int /*terminator*/, void* self) {
    auto& parser = *static_cast<RowParser*>(self);
    parser.complete_ = std::exchange(parser.cells_, {});
  }

  csv_parser parser_{};
  std::vector<std::string> cells_, complete_;
};

char delimiter_of(std::string_view header) {
  return std::ranges::max({',', ';', '\t'}, {}, [&](char letter) { return std::ranges::count(header, letter); });
}

/// Removes `separator` where it stands between groups of three digits.
std::string without_grouping(std::string text, char separator) {
  const std::size_t whole = std::min(text.find_first_not_of(std::string("0123456789") + separator), text.size());
  const std::vector<std::string_view> groups = split(std::string_view(text).substr(0, whole), separator);
  const bool grouped = !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
                       std::all_of(groups.begin() + 1, groups.end(), [](auto group) { return group.size() == 3; });
  if (grouped) std::erase(text, separator);
  return text;
}

}  // namespace

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return upper;
}

std::optional<std::size_t> CsvRow::find_column(std::string_view name) const {
  const auto found = columns.find(name);
  return found == columns.end() ? std::nullopt : std::optional(found->second);
}

const std::string& CsvRow::text(std::string_view column) const {
  const auto index = find_column(column);
  if (!index) throw InputError(file, 0, fmt::format("there is no column {}", column));
  return cells[*index];
}

CsvNumber CsvRow::number(std::size_t column) const {
  std::string digits = cells[column].size() <= kLongestNumber ? cells[column] : "";
  for (const std::string_view unbreakable_space : {"\u00A0", "\u202F"}) {
    for (auto at = digits.find(unbreakable_space); at != std::string::npos; at = digits.find(unbreakable_space, at)) {
      digits.replace(at, unbreakable_space.size(), " ");
    }
  }
  // Spreadsheets that write a decimal comma separate cells with semicolons and thousands with dots.
  digits = without_grouping(without_grouping(digits, ' '), delimiter == ';' ? '.' : ',');
  std::ranges::replace(digits, ',', '.');
  const auto value = parse_real(digits);
  if (!value || !std::isfinite(*value) || *value < 0) {
    fail(fmt::format("{} is '{:.40}', where a number of zero or more is expected", header[column], cells[column]));
  }
  const std::size_t exponent = digits.find_first_of("eE");
  if (exponent == std::string::npos || *value == 0) return {*value};
  const std::size_t dot = digits.find('.');
  const double decimals = dot == std::string::npos ? 0 : static_cast<double>(exponent - dot - 1);
  return {*value, std::pow(10.0, parse_real(digits.substr(exponent + 1)).value_or(0) - decimals)};
}

CsvNumber CsvRow::number(std::string_view column) const { return number(&text(column) - cells.data()); }

std::uint64_t CsvRow::count(std::string_view column) const {
  const double value = number(column).value;
  if (value != std::floor(value) || value > 0x1p62)
    fail(fmt::format("{} is '{:.40}', not a count", column, text(column)));
  return static_cast<std::uint64_t>(value);
}

void CsvRow::fail(const std::string& cause) const { throw InputError(file, line, cause); }

void read_csv(const std::filesystem::path& file, std::string_view key_column,
              const std::function<void(const CsvRow&)>& visit) {
  constexpr long kMaxTitleRows = 20;
  LineSource lines(file);
  CsvRow row{.file = file, .line = 1};
  std::string_view line = lines.next();
  for (; !contains(upper_case(line), key_column); line = lines.next()) {
    if (!line.empty() && ++row.line <= kMaxTitleRows) continue;
    throw InputError(file, 0, fmt::format("not a profiler's CSV file: no header has the column {}", key_column));
  }
  row.delimiter = delimiter_of(line);
  RowParser parser(row.delimiter);
  for (std::size_t row_bytes = 0;; line = lines.next(), row.line += line.empty() ? 0 : 1) {
    row_bytes += line.size();
    if (!parser.feed(line) || row_bytes > kMaxRowBytes) {
      row.fail("a quote is out of place or never closed; is the file cut short?");
    }
    row.cells = parser.take();
    if (!row.cells.empty()) row_bytes = 0;
    if (row.header.empty()) {
      for (const std::string& name : row.cells) row.header.push_back(upper_case(name));
      while (!row.header.empty() && row.header.back().empty()) row.header.pop_back();
      for (std::size_t column = 0; column < row.header.size(); ++column)
        row.columns.emplace(row.header[column], column);
    } else if (!std::ranges::all_of(row.cells, &std::string::empty)) {
      while (row.cells.size() > row.header.size() && row.cells.back().empty()) row.cells.pop_back();
      if (row.cells.size() != row.header.size()) {
        row.fail(fmt::format("the row has {} cells and the header {}{}", row.cells.size(), row.header.size(),
                             row.cells.size() < row.header.size() ? "; is the file cut short?" : ""));
      }
      visit(row);
    }
    if (line.empty()) return;
  }
}

}  // namespace cdnasim
