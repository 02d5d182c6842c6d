#include <algorithm>
#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/analysis/wording.h"
#include "sim/support/files.h"
#include "sim/support/text.h"
#include "sim/tools/study/study.h"
#include "ui/cli/output.h"
#include "ui/cli/result_json.h"
#include "ui/cli/study_chart.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {
namespace {

struct StudyArguments : CommonOptions {
  std::string study;
  std::string chart;
};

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
    if (!measures("time_us")) add("time, us", [](Run run) { return fmt::format("{:.2f}", run.time.time_us); });
    add("vs fastest",
        [](Run run) { return run.against_fastest.change == 0 ? "fastest" : run.against_fastest.short_text(); });
    if (!measures("cycles")) add("cycles", [](Run run) { return with_commas(run.time.cycles); });
    if (!measures("clock_mhz")) add("MHz", [](Run run) { return fmt::format("{:.0f}", run.time.clock_mhz); });
  }
}

std::string conditions_of(const FilledTable& table) {
  std::vector<std::string> warm;
  double noise = 0;
  for (const FilledTable::Row& row : table.rows) {
    for (std::size_t variant = 0; variant < row.runs.size(); ++variant) {
      noise = std::max(noise, row.runs[variant].time.noise);
      if (row.runs[variant].time.cache_state != CacheState::Warm) continue;
      warm.push_back(fmt::format("{}{}{}", fmt::join(row.labels, ", "), table.variants[variant].empty() ? "" : ", ",
                                 table.variants[variant]));
    }
  }
  const bool all_warm = warm.size() == table.rows.size() * table.variants.size();
  const std::string others = all_warm || warm.empty() ? "" : fmt::format(", but warm for {}", fmt::join(warm, "; "));
  return wrapped("", fmt::format("Caches start {}{}. The noise is at most {}.", all_warm ? "warm" : "cold", others,
                                 fine_percent(noise)));
}

/// Aligned for a terminal, and valid Markdown.
std::string table_text(const FilledTable& table) {
  std::vector<std::vector<std::string>> lines{table.row_axes};
  lines[0].insert(lines[0].end(), table.columns.begin(), table.columns.end());
  for (const FilledTable::Row& row : table.rows) {
    std::ranges::transform(row.figures, std::back_inserter(lines.emplace_back(row.labels)), &Figure::text);
  }
  add_time_columns(table, lines);
  std::vector<std::string> texts(lines.size() + 1, "|");
  for (std::size_t column = 0; column < lines[0].size(); ++column) {
    std::size_t width = 2;
    for (const auto& line : lines) width = std::max(width, line[column].size());
    const bool label = column < table.row_axes.size();
    texts[1] += std::string(width + 1, '-') + (label ? "-|" : ":|");
    for (std::size_t i = 0; i < lines.size(); ++i) {
      texts[i == 0 ? 0 : i + 1] +=
          fmt::format(fmt::runtime(label ? " {:<{}} |" : " {:>{}} |"), lines[i][column], width);
    }
  }
  return fmt::format("{}\n\n{}\n\n{}", heading(table.title), fmt::join(texts, "\n"), conditions_of(table));
}

Json table_json(const FilledTable& table) {
  Json rows = Json::array();
  for (const FilledTable::Row& row : table.rows) {
    std::vector<double> values;
    std::ranges::transform(row.figures, std::back_inserter(values), &Figure::value);
    Json runs = Json::array();
    for (const StudyRun& run : row.runs) {
      runs.push_back(time_json(run.time));
      runs.back().update(change_json(run.against_fastest));
      runs.back()["rank"] = run.rank;
    }
    rows.push_back({{"labels", row.labels}, {"values", values}, {"runs", runs}});
  }
  return {{"title", table.title}, {"row_axes", table.row_axes}, {"columns", table.columns}, {"rows", rows}};
}

std::vector<FilledTable> run_with_progress(const StudyArguments& options) {
  ProgressLine progress;
  RunOptions run = options.run;
  run.engine.progress = progress.callback();
  return run_study(read_study(options.study), options.request, run);
}

ExitStatus run(const StudyArguments& options) {
  const std::vector<FilledTable> tables = run_with_progress(options);
  if (!options.chart.empty()) write_file(options.chart, chart_svg(tables.front()));
  if (options.json) {
    Json list = Json::array();
    for (const FilledTable& table : tables) list.push_back(table_json(table));
    print_json({{"tables", list}});
  } else {
    for (const FilledTable& table : tables) print((&table == tables.data() ? "" : "\n") + table_text(table));
  }
  return ExitStatus::Done;
}

}  // namespace

void add_study_command(Command& root) {
  Command command = root.add_command("study", "Run the variants of a launch and tabulate them",
                                     "  cdnasim study force_cache\n"
                                     "  cdnasim study my/study.toml --gpu mi355x --chart study.svg");
  const auto options = std::make_shared<StudyArguments>();
  command.required("STUDY", options->study,
                   fmt::format("A study file, or one of {}", fmt::join(shipped_studies(), ", ")));
  command.suggest("STUDY", shipped_studies());
  command.option("--chart", "FILE", options->chart, "Draw the first table as an SVG bar chart");
  add_common_options(command, *options);
  command.action([options] { return run(*options); });
}

}  // namespace cdnasim::ui
