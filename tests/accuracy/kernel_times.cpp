// Launch files beside their measured times: the error of each time, and whether variants come out in the right order.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/run/run.h"
#include "sim/support/text.h"
#include "tests/accuracy/tables.h"

namespace cdnasim::accuracy {
namespace {

constexpr double kShortUs = 12;

struct TimedRow {
  std::string problem, family, target;
  bool held_out = false;
  double measured_us = 0, predicted_us = 0;

  double error() const { return predicted_us / measured_us - 1; }
};

using TimedRows = std::vector<TimedRow>;

std::string optional_text(const CsvRow& row, std::string_view column) {
  return row.find_column(column) ? row.text(column) : std::string();
}

double optional_number(const CsvRow& row, std::string_view column, double otherwise) {
  return optional_text(row, column).empty() ? otherwise : row.number(column).value;
}

TimedRow predict(const CsvRow& row, const Inputs& inputs) {
  TimedRow timed{.problem = optional_text(row, "PROBLEM"),
                 .family = optional_text(row, "FAMILY"),
                 .held_out = is_held_out(row),
                 .measured_us = row.number("MEASURED_US").value};
  if (!(timed.measured_us > 0)) row.fail("measured_us must be above zero");
  Request request{.settings = inputs.settings};
  const std::string caches = lower_case(optional_text(row, "CACHES"));
  if (caches != "warm" && caches != "cold" && !caches.empty()) row.fail("caches must be cold or warm");
  if (caches == "warm") request.what_ifs = {"warm-caches"};
  for (const std::string_view file : split(row.text("LAUNCHES"), ';')) {
    request.input = row.file.parent_path() / trim(file);
    const Job job = prepare(request);
    timed.predicted_us += simulate(job, {.save = false}).time_us * optional_number(row, "SCALE", 1);
    timed.target = name_of(job.machine->target);
    request.gpu = job.gpu;
  }
  // Two events around an empty kernel measure `least_us`, so the rest of that is the events' own cost.
  if (const double least_us = optional_number(row, "LEAST_US", 0); least_us > 0) {
    request.input = std::filesystem::path(PROJECT_FOLDER) / "tests/accuracy/noise_kernels.hip";
    request.kernel = "nothing";
    timed.predicted_us += least_us - simulate(prepare(request)).time_us;
  }
  fmt::print(stderr, "{}{}: measured {:.2f} us, predicted {:.2f} ({:+.0f}%)\n", timed.held_out ? "held out: " : "",
             row.text("LAUNCHES"), timed.measured_us, timed.predicted_us, 100 * timed.error());
  return timed;
}

/// All the rows, and then each way of dividing them that leaves out some.
std::vector<std::pair<std::string, TimedRows>> subsets_of(const TimedRows& rows) {
  std::vector<std::pair<std::string, TimedRows>> subsets{{"all", rows}};
  const auto add = [&](const std::string& name, const std::function<bool(const TimedRow&)>& holds) {
    TimedRows part;
    std::ranges::copy_if(rows, std::back_inserter(part), holds);
    if (!part.empty() && part.size() < rows.size()) subsets.emplace_back(name, std::move(part));
  };
  add("fitted", [](const TimedRow& row) { return !row.held_out; });
  add("held out", &TimedRow::held_out);
  add(fmt::format("under {} us", kShortUs), [](const TimedRow& row) { return row.measured_us < kShortUs; });
  for (const auto column : {&TimedRow::target, &TimedRow::family}) {
    std::set<std::string> names;
    for (const TimedRow& row : rows) names.insert(row.*column);
    for (const std::string& name : names) add(name, [&](const TimedRow& row) { return row.*column == name; });
  }
  return subsets;
}

void print_errors(const std::string& name, const TimedRows& rows) {
  std::vector<double> errors, sizes;
  for (const TimedRow& row : rows) {
    errors.push_back(100 * row.error());
    sizes.push_back(std::abs(errors.back()));
  }
  fmt::print("| {} | {} | {:.1f}% | {:+.1f}% | {:.0f}% |\n", name, rows.size(), median(sizes), median(errors),
             std::ranges::max(sizes));
}

/// Any two rows of one problem are a pair. A tie counts as half right.
void print_pairs(const std::string& name, const TimedRows& rows) {
  constexpr std::array kGaps{1.02, 1.05, 1.1};
  std::array<double, kGaps.size()> pairs{}, right{};
  std::vector<double> errors;
  for (const TimedRow& fast : rows) {
    for (const TimedRow& slow : rows) {
      if (fast.problem.empty() || fast.problem != slow.problem || fast.measured_us >= slow.measured_us) continue;
      const double measured = slow.measured_us / fast.measured_us, predicted = slow.predicted_us / fast.predicted_us;
      errors.push_back(100 * std::abs(predicted / measured - 1));
      const auto band = std::ranges::upper_bound(kGaps, measured) - kGaps.begin() - 1;
      if (band < 0) continue;
      ++pairs[band];
      right[band] += predicted == 1 ? 0.5 : predicted > 1 ? 1 : 0;
    }
  }
  if (errors.empty()) return;
  fmt::print("| {} |", name);
  for (std::size_t band = 0; band < kGaps.size(); ++band)
    fmt::print(" {} |",
               pairs[band] > 0 ? fmt::format("{:.0f}% of {}", 100 * right[band] / pairs[band], pairs[band]) : "");
  fmt::print(" {:.1f}% |\n", median(errors));
}

void print_times(const std::filesystem::path& table, const Inputs& inputs) {
  TimedRows rows;
  read_csv(table, "MEASURED_US", [&](const CsvRow& row) {
    if (!inputs.fitted_rows_only || !is_held_out(row)) rows.push_back(predict(row, inputs));
  });
  if (rows.empty()) throw InputError(table, 0, "it has no rows to predict");
  const std::string name = std::filesystem::canonical(table).parent_path().filename();
  const auto subsets = subsets_of(rows);
  fmt::print("| {} | rows | median error | median signed error | worst error |\n|---|--:|--:|--:|--:|\n", name);
  for (const auto& [subset, part] : subsets) print_errors(subset, part);
  if (std::ranges::any_of(rows, [](const TimedRow& row) { return !row.problem.empty(); })) {
    fmt::print(
        "\n| pairs in the right order | 2 to 5% apart | 5 to 10% | over 10% | median error of the ratio "
        "|\n|---|--:|--:|--:|--:|\n");
    for (const auto& [subset, part] : subsets) print_pairs(subset, part);
  }
  fmt::print("\n");
}

}  // namespace

bool is_held_out(const CsvRow& row) { return lower_case(optional_text(row, "HELD_OUT")) == "yes"; }

bool print_kernel_times(const Inputs& inputs) {
  std::set<std::filesystem::path> tables{inputs.folder / "times.csv"};
  for (const auto& entry : std::filesystem::directory_iterator(inputs.folder))
    tables.insert(entry.path() / "times.csv");
  std::erase_if(tables, [](const auto& table) { return !std::filesystem::is_regular_file(table); });
  for (const auto& table : tables) print_times(table, inputs);
  return !tables.empty();
}

}  // namespace cdnasim::accuracy
