// The MFMA efficiency of hipBLASLt's custom schedules and of TensileLite's default, as their pull requests report it.
#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "sim/support/text.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "sim/tools/schedule/schedule_report.h"
#include "tests/accuracy/tables.h"

namespace cdnasim::accuracy {
namespace {

/// A tile is small if its MFMAs take at most this many cycles an iteration.
constexpr int kSmallTileCycles = 1024;

struct ReportedSchedule {
  std::int64_t request = 0;
  std::optional<double> own, usual, gain;
};

/// The last report on each merged schedule. hipblaslt-bench compares with other kernels, so it gives no default or
/// gain.
std::map<std::string, ReportedSchedule> reported_schedules(const std::filesystem::path& table) {
  std::map<std::string, ReportedSchedule> reports;
  read_csv(table, "CMS_EFFICIENCY_PCT", [&](const CsvRow& row) {
    const auto figure = [&](const char* column) { return parse_real(row.text(column)); };
    const bool bench = row.text("HARNESS") == "bench";
    const std::string kernel =
        fmt::format("{} {} {}", row.text("TILE"), row.text("LAYOUT"), row.text("DTYPE").substr(0, 4));
    if (row.text("STATE") != "merged" || (bench && reports.contains(kernel))) return;
    reports[kernel] = {static_cast<std::int64_t>(row.count("PR")), figure("CMS_EFFICIENCY_PCT"),
                       bench ? std::nullopt : figure("DEFAULT_EFFICIENCY_PCT"),
                       bench ? std::nullopt : figure("REPORTED_GAIN_PCT")};
  });
  return reports;
}

/// The distances between predictions and measurements, in percentage points, by the name of each group of rows.
class ScheduleErrors {
 public:
  std::string cell(const std::vector<std::string>& groups, double predicted, std::optional<double> measured) {
    if (!measured) return fmt::format("{:.1f}", predicted);
    for (const std::string& group : groups) errors_[group].push_back(std::abs(predicted - *measured));
    return fmt::format("{:.1f} ({})", predicted, *measured);
  }

  void print() const {
    fmt::print("\n| rows | count | median error, points | worst |\n|---|--:|--:|--:|\n");
    for (const auto& [group, errors] : errors_)
      fmt::print("| {} | {} | {:.1f} | {:.1f} |\n", group, errors.size(), median(errors), std::ranges::max(errors));
  }

 private:
  std::map<std::string, std::vector<double>> errors_;
};

}  // namespace

bool print_schedules(const Inputs& inputs) {
  const auto table = inputs.folder / "cms_measured.csv", folder = inputs.folder / "CustomSchedule";
  if (!std::filesystem::exists(table) || !std::filesystem::exists(folder)) return false;
  const std::map<std::string, ReportedSchedule> reports = reported_schedules(table);
  ScheduleErrors errors;
  int gains = 0, right = 0;
  fmt::print(
      "| kernel | pull request | efficiency % (measured) | the default's | gain in cycles, % (in time) "
      "|\n|---|--:|--:|--:|--:|\n");
  for (const ScheduleBranch& branch : read_branches(folder, {})) {
    if (!branch.schedule) continue;
    const LoopShape& shape = branch.schedule->shape;
    const auto report = reports.find(branch.kernel + " " + shape.dtype);
    if (report == reports.end()) continue;
    const auto& [request, own, usual, gain] = report->second;
    const bool held_out = request % 2 == 0;
    if (held_out && inputs.fitted_rows_only) continue;
    const ScheduleReport timed = evaluate_schedule(*branch.schedule, {.settings = inputs.settings, .baseline = true});
    const auto groups = [&](const std::string& name) {
      std::vector<std::string> names{name, name + (shape.emulated() ? ", TF32" : ", 16-bit")};
      if (held_out) names.push_back(name + ", held out");
      if (shape.floor_cycles() <= kSmallTileCycles) names.push_back(name + ", small tiles");
      return names;
    };
    const ScheduleTiming& baseline = timed.baseline.value();
    const double predicted = 100 * (baseline.cycles_per_iteration / timed.timing.cycles_per_iteration - 1);
    gains += gain ? 1 : 0;
    right += gain && (predicted > 0) == (*gain > 0) ? 1 : 0;
    fmt::print("| {} | {}{} | {} | {} | {} |\n", report->first, request, held_out ? ", held out" : "",
               errors.cell(groups("custom"), 100 * timed.timing.mfma_efficiency, own),
               errors.cell(groups("default"), 100 * baseline.mfma_efficiency, usual), errors.cell({}, predicted, gain));
  }
  errors.print();
  fmt::print("\nThe gain has the right sign in {} of {} rows.\n\n", right, gains);
  return true;
}

}  // namespace cdnasim::accuracy
