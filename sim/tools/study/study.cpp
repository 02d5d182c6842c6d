#include "sim/tools/study/study.h"

#include <algorithm>
#include <map>
#include <span>

#include <fmt/format.h>

#include "sim/tools/study/measures.h"

namespace cdnasim {
namespace {

struct Combination {
  std::vector<std::string> labels;
  Request request;
};

Combination combined(Combination sum, const std::vector<std::string>& labels, const Request& changes) {
  const auto append = [](auto& list, const auto& more) { list.insert(list.end(), more.begin(), more.end()); };
  append(sum.labels, labels);
  append(sum.request.defines, changes.defines);
  append(sum.request.settings, changes.settings);
  append(sum.request.what_ifs, changes.what_ifs);
  if (!changes.input.empty()) sum.request.input = changes.input;
  if (!changes.gpu.empty()) sum.request.gpu = changes.gpu;
  if (changes.block) sum.request.block = changes.block;
  return sum;
}

/// The last axis changes fastest.
std::vector<Combination> combinations(const std::vector<Axis>& axes, const Request& base) {
  std::vector<Combination> all{{{}, base}};
  for (const Axis& axis : axes) {
    std::vector<Combination> longer;
    for (const Combination& start : all) {
      for (const Variant& variant : axis.variants) longer.push_back(combined(start, {variant.label}, variant.changes));
    }
    all = std::move(longer);
  }
  return all;
}

class Runs {
 public:
  explicit Runs(const RunOptions& options) : options_(options) { options_.save = false; }

  const Result& result_of(const Request& request) {
    const std::string key =
        fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.input.string(), request.gpu, fmt::join(request.defines, "\t"),
                    fmt::join(request.settings, "\t"), fmt::join(request.what_ifs, "\t"),
                    fmt::join(request.block.value_or(Dimensions{}), ","));
    const auto known = results_.find(key);
    if (known != results_.end()) return known->second;
    return results_[key] = simulate(prepare(request), options_);
  }

 private:
  RunOptions options_;

  std::map<std::string, Result> results_;
};

void rank_by_time(std::span<FilledTable::Row> rivals, std::size_t column) {
  const auto time_of = [&](const FilledTable::Row& row) { return row.runs[column].time; };
  const LaunchTime fastest =
      time_of(*std::ranges::min_element(rivals, {}, [&](const auto& row) { return time_of(row).time_us; }));
  for (FilledTable::Row& row : rivals) {
    StudyRun& run = row.runs[column];
    run.against_fastest = time_change(fastest, run.time);
    for (const FilledTable::Row& other : rivals)
      run.rank += time_change(run.time, time_of(other)).verdict == TimeVerdict::Faster ? 1 : 0;
  }
}

FilledTable fill(const StudyTable& table, const Request& base, Runs& runs) {
  FilledTable filled{.title = table.title, .measures = table.measures};
  for (const Axis& axis : table.rows) filled.row_axes.push_back(axis.name);
  const std::vector<Combination> columns = combinations(table.columns, {});
  for (const Combination& column : columns) {
    filled.variants.push_back(fmt::format("{}", fmt::join(column.labels, ", ")));
    for (const std::string& name : table.measures) {
      std::vector<std::string> words = column.labels;
      if (words.empty() || table.measures.size() > 1) words.push_back(measure_heading(name));
      filled.columns.push_back(fmt::format("{}", fmt::join(words, ", ")));
    }
  }
  for (const Combination& row : combinations(table.rows, base)) {
    FilledTable::Row& cells = filled.rows.emplace_back();
    cells.labels = row.labels;
    for (const Combination& column : columns) {
      const Result& result = runs.result_of(combined(row, {}, column.request).request);
      for (const std::string& name : table.measures) cells.figures.push_back(measure(result, name));
      cells.runs.push_back({.time = launch_time(result)});
    }
  }
  const std::size_t rivals = table.rows.back().variants.size();
  for (std::size_t first = 0; first < filled.rows.size(); first += rivals) {
    for (std::size_t column = 0; column < columns.size(); ++column)
      rank_by_time(std::span(filled.rows).subspan(first, rivals), column);
  }
  return filled;
}

}  // namespace

std::vector<FilledTable> run_study(const Study& study, const Request& base, const RunOptions& options) {
  Runs runs(options);
  std::vector<FilledTable> tables;
  for (const StudyTable& table : study.tables) {
    try {
      tables.push_back(fill(table, base, runs));
    } catch (const InputError& error) {
      throw InputError(study.file, 0, fmt::format("table '{}': {}", table.title, error.what()));
    }
  }
  return tables;
}

}  // namespace cdnasim
