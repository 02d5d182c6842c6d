// The text of a report while it is being written.
#pragma once

#include <span>

#include <fmt/format.h>

#include "sim/analysis/wording.h"
#include "sim/report/report.h"
#include "sim/support/text.h"

namespace cdnasim {

/// Breaks `text` between words into lines of at most 100 columns. The first starts with `prefix`, and the others with
/// as many spaces. Ends with a newline.
inline std::string wrapped(std::string_view prefix, std::string_view text) {
  constexpr std::size_t kLineColumns = 100;
  std::string lines(prefix);
  std::size_t column = prefix.size();
  for (const std::string_view word : split(text, ' ')) {
    if (column > prefix.size()) {
      const bool fits = column + 1 + word.size() <= kLineColumns;
      lines += fits ? " " : "\n" + std::string(prefix.size(), ' ');
      column = fits ? column + 1 : prefix.size();
    }
    lines += word;
    column += word.size();
  }
  return lines + "\n";
}

struct Page {
  const ReportOptions& options;
  std::string text;

  std::string bold(std::string_view words) const {
    return options.bold ? fmt::format("\033[1m{}\033[0m", words) : std::string(words);
  }

  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text += fmt::format(format, std::forward<Values>(values)...) + "\n";
  }

  template <class... Values>
  void heading(fmt::format_string<Values...> format, Values&&... values) {
    text += bold(fmt::format(format, std::forward<Values>(values)...)) + "\n";
  }

  template <class... Values>
  void paragraph(std::string_view prefix, fmt::format_string<Values...> format, Values&&... values) {
    text += wrapped(prefix, fmt::format(format, std::forward<Values>(values)...));
  }

  void paragraphs(std::string_view prefix, std::span<const std::string> items) {
    for (const std::string& item : items) text += wrapped(prefix, item);
  }

  /// A heading after an empty line. `rest` follows it in plain type.
  void section(std::string_view title, std::string_view rest = {}) { line("\n{}{}", bold(title), rest); }

  /// A finding as a compiler would show it. `where` is a file and line, or empty.
  void diagnostic(std::string_view where, Severity severity, std::string_view message, std::string_view fix) {
    section(fmt::format("{}{}{}", where, where.empty() ? "" : ": ", name_of(severity)));
    text += wrapped("  ", message) + wrapped("  fix: ", fix);
  }

  /// The first `most` of `items`, or every one if the options ask for all.
  template <class Item>
  std::span<const Item> first(const std::vector<Item>& items, std::size_t most) const {
    return {items.data(), options.all ? items.size() : std::min(items.size(), most)};
  }

  /// Says how many of `count` items were not among the first `most`, if any.
  void left_out(std::size_t count, std::size_t most) {
    if (count > most && !options.all) line("  and {} more (--all)", count - most);
  }
};

}  // namespace cdnasim
