#include "ui/cli/study_chart.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/analysis/wording.h"

namespace cdnasim::ui {
namespace {

constexpr int kWidth = 760;
constexpr int kLabelWidth = 210;
constexpr int kBarsWidth = 460;
constexpr int kTimeBarsWidth = 320;
constexpr int kBarHeight = 12;
constexpr int kLineHeight = 20;
constexpr int kGroupGap = 8;
constexpr std::size_t kLegendColumns = 3;

// Okabe and Ito's colours, which stay apart with any colour vision.
constexpr std::array kColours{"#0072B2", "#E69F00", "#009E73", "#56B4E9", "#D55E00", "#CC79A7"};

std::string text_at(double x, int y, std::string_view text, std::string_view attributes = "") {
  std::string escaped;
  for (const char letter : text) escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : std::string(1, letter);
  return fmt::format("<text x=\"{:.0f}\" y=\"{}\"{}>{}</text>\n", x, y, attributes, escaped);
}

std::string bar_at(double x, int y, double width, std::size_t series) {
  return fmt::format("<rect x=\"{:.0f}\" y=\"{}\" width=\"{:.0f}\" height=\"{}\" fill=\"{}\"/>\n", x, y,
                     std::max(width, 1.0), kBarHeight - 1, kColours[series % kColours.size()]);
}

/// The first measure, except that time stands in for cycles.
bool draws_time(const FilledTable& table) {
  return table.measures.front() == "cycles" || table.measures.front() == "time_us";
}

Figure bar_of(const FilledTable& table, const FilledTable::Row& row, std::size_t variant) {
  if (!draws_time(table)) return row.figures[variant * table.measures.size()];
  const LaunchTime& time = row.runs[variant].time;
  return {time.time_us, time.text()};
}

std::string legend_of(const FilledTable& table, std::size_t variant) {
  if (!draws_time(table)) return table.columns[variant * table.measures.size()];
  return table.variants[variant].empty() ? "time" : table.variants[variant];
}

}  // namespace

std::string chart_svg(const FilledTable& table) {
  const std::size_t series = table.variants.size();
  const int bars_width = draws_time(table) ? kTimeBarsWidth : kBarsWidth;
  double largest = 0;
  for (const FilledTable::Row& row : table.rows) {
    for (std::size_t i = 0; i < series; ++i) largest = std::max(largest, bar_of(table, row, i).value);
  }

  int y = kLineHeight;
  std::string body = text_at(kGroupGap, y, table.title, R"( font-size="14" font-weight="bold")");
  for (std::size_t i = 0; i < series; ++i) {
    if (i % kLegendColumns == 0) y += kLineHeight;
    const double x = kLabelWidth + share(kWidth - kLabelWidth, kLegendColumns) * (i % kLegendColumns);
    body += bar_at(x, y - kBarHeight + 2, kBarHeight, i) + text_at(x + kBarHeight + 4, y, legend_of(table, i));
  }
  y += kGroupGap;
  for (const FilledTable::Row& row : table.rows) {
    y += kGroupGap;
    body += text_at(kLabelWidth - kGroupGap, y + static_cast<int>(series + 1) * kBarHeight / 2 - 2,
                    fmt::format("{}", fmt::join(row.labels, ", ")), R"( text-anchor="end")");
    for (std::size_t i = 0; i < series; ++i, y += kBarHeight) {
      const Figure figure = bar_of(table, row, i);
      const double width = bars_width * share(figure.value, largest);
      body += bar_at(kLabelWidth, y, width, i) +
              text_at(kLabelWidth + width + 4, y + kBarHeight - 2, figure.text, R"( font-size="10")");
    }
  }
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" font-family=\"sans-serif\" "
      "font-size=\"12\">\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
      kWidth, y + kLineHeight, body);
}

}  // namespace cdnasim::ui
