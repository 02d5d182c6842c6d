// A study as Markdown tables, JSON or an SVG chart.
#include "sim/report/json.h"
#include "sim/report/page.h"

namespace cdnasim {
namespace {

Json study_run_json(const StudyRun& run) {
  return merged(merged(time_json(run.time), change_json(run.against_fastest)), {{"rank", run.rank}});
}

Json study_row_json(const FilledTable::Row& row) {
  return {{"labels", row.labels},
          {"values", json_list(row.figures, std::mem_fn(&Figure::value))},
          {"runs", json_list(row.runs, study_run_json)}};
}

Json table_json(const FilledTable& table) {
  return {{"title", table.title},
          {"row_axes", table.row_axes},
          {"columns", table.columns},
          {"rows", json_list(table.rows, study_row_json)}};
}

/// Cycles alone mislead where the clock differs, so a table that measures them, or time, shows all three and a verdict.
void add_time_columns(const FilledTable& table, std::vector<std::vector<std::string>>& lines) {
  const auto measures = [&](std::string_view name) { return std::ranges::count(table.measures, name) > 0; };
  if (!measures("cycles") && !measures("time_us") && !measures("cycles_per_iteration")) return;
  for (std::size_t variant = 0; variant < table.variants.size(); ++variant) {
    const auto add = [&](const std::string& title, const auto& text_of) {
      lines[0].push_back(table.variants[variant].empty() ? title : table.variants[variant] + ", " + title);
      for (std::size_t row = 0; row < table.rows.size(); ++row)
        lines[row + 1].push_back(text_of(table.rows[row].runs[variant]));
    };
    using Run = const StudyRun&;
    if (!measures("time_us")) add("time, us", [](Run run) { return decimals(run.time.time_us, 2); });
    add("vs fastest",
        [](Run run) { return run.against_fastest.change == 0 ? "fastest" : run.against_fastest.short_text(); });
    if (!measures("cycles")) add("cycles", [](Run run) { return with_commas(run.time.cycles); });
    if (!measures("clock_mhz")) add("MHz", [](Run run) { return decimals(run.time.clock_mhz, 0); });
  }
}

void add_conditions(Page& page, const FilledTable& table) {
  std::vector<std::string> warm;
  double noise = 0;
  for (const FilledTable::Row& row : table.rows) {
    for (std::size_t variant = 0; variant < row.runs.size(); ++variant) {
      noise = std::max(noise, row.runs[variant].time.noise);
      if (row.runs[variant].time.cache_state == CacheState::Warm)
        warm.push_back(joined(row.labels) + (table.variants[variant].empty() ? "" : ", ") + table.variants[variant]);
    }
  }
  const bool all_warm = warm.size() == table.rows.size() * table.variants.size();
  page.paragraph("", "Caches start {}{}. The noise is at most {}.", all_warm ? "warm" : "cold",
                 all_warm || warm.empty() ? "" : ", but warm for " + joined(warm, "; "), fine_percent(noise));
}

/// Aligned for a terminal, and valid Markdown.
std::string markdown_of(const FilledTable& table) {
  std::vector<std::vector<std::string>> lines{table.row_axes};
  lines[0].insert(lines[0].end(), table.columns.begin(), table.columns.end());
  for (const FilledTable::Row& row : table.rows)
    std::ranges::transform(row.figures, std::back_inserter(lines.emplace_back(row.labels)), &Figure::text);
  add_time_columns(table, lines);
  std::vector<std::string> texts(lines.size() + 1, "|");
  for (std::size_t column = 0; column < lines[0].size(); ++column) {
    std::size_t width = 2;
    for (const auto& line : lines) width = std::max(width, line[column].size());
    const bool label = column < table.row_axes.size();
    texts[1] += std::string(width + 1, '-') + (label ? "-|" : ":|");
    const auto cell = fmt::runtime(label ? " {:<{}} |" : " {:>{}} |");
    for (std::size_t i = 0; i < lines.size(); ++i)
      texts[i == 0 ? 0 : i + 1] += fmt::format(cell, lines[i][column], width);
  }
  return joined(texts, "\n");
}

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
  return fmt::format("<text x=\"{:.0f}\" y=\"{}\"{}>{}</text>\n", x, y, attributes, xml_escaped(text));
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

std::string report_of(const std::vector<FilledTable>& study, const ReportOptions& options) {
  if (options.json) return json_document({{"tables", json_list(study, table_json)}});
  Page page{options};
  for (const FilledTable& table : study) {
    page.line("{}{}\n\n{}\n", page.text.empty() ? "" : "\n", page.bold(table.title), markdown_of(table));
    add_conditions(page, table);
  }
  return page.text;
}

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
    body += text_at(kLabelWidth - kGroupGap, y + static_cast<int>(series + 1) * kBarHeight / 2 - 2, joined(row.labels),
                    R"( text-anchor="end")");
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

}  // namespace cdnasim
