#include "sim/report/json.h"
#include "sim/report/page.h"
#include "sim/report/phrases.h"
#include "sim/tools/schedule/generate/schedule_text.h"

namespace cdnasim {
namespace {

constexpr std::size_t kSlotStallsShown = 5;

Json timing_json(const ScheduleTiming& timing) {
  Json json = {{"cycles_per_iteration", timing.cycles_per_iteration},
               {"mfma_efficiency", timing.mfma_efficiency},
               {"cache_state", name_of(timing.cache_state)}};
  if (!timing.time_us) return json;
  return merged(json, {{"time_us", *timing.time_us}, {"clock_mhz", timing.clock_mhz}, {"noise", timing.noise}});
}

Json with_change(const Json& object, const std::optional<TimeChange>& change) {
  return change ? merged(object, change_json(*change)) : object;
}

/// By how much the schedule is faster than TensileLite's default: in time if that is known, and else in cycles.
double gain_of(const ScheduleReport& report) {
  const ScheduleTiming &own = report.timing, &usual = *report.baseline;
  return (own.time_us ? *usual.time_us / *own.time_us : usual.cycles_per_iteration / own.cycles_per_iteration) - 1;
}

Json position_json(const Schedule& schedule, SchedulePosition position) {
  return {{"stream", schedule.name_of(position.step.stream)},
          {"entry", position.step.entry},
          {"index", position.step.index},
          {"path", position.path}};
}

Json schedule_finding_json(const Schedule& schedule, const ScheduleFinding& finding) {
  return {{"kind", finding.kind},   {"severity", name_of(finding.severity)},
          {"lines", finding.lines}, {"message", finding.message},
          {"fix", finding.fix},     {"places", json_list(finding.positions, position_json, schedule)}};
}

Json schedule_json(const EvaluatedSchedule& evaluated) {
  const auto& [schedule, report] = evaluated;
  Json json = timing_json(report.timing);
  json["kernel"] = schedule.shape.text();
  if (report.baseline) json["default"] = merged(timing_json(*report.baseline), {{"gain", gain_of(report)}});
  json["stalls"] = Json::array();
  for (const auto& [path, step] : report.timing.stalls()) {
    json["stalls"].push_back(
        merged(position_json(schedule, {path, step.step}), {{"cycles", step.stall}, {"cause", name_of(step.cause)}}));
  }
  return merged(json, {{"findings", json_list(report.findings, schedule_finding_json, schedule)},
                       {"assumptions", report.assumptions}});
}

std::string timing_text(const ScheduleTiming& timing) {
  return fmt::format("{} cycles per iteration, {:.1f}% MFMA efficiency", rounded(timing.cycles_per_iteration),
                     100 * timing.mfma_efficiency);
}

Page schedule_page(const EvaluatedSchedule& evaluated, const ReportOptions& options) {
  const auto& [schedule, report] = evaluated;
  Page page{options};
  page.heading("{}: {}", schedule.shape.text(), verdict_text(report.findings));
  page.line("  {} (floor {} cycles)", timing_text(report.timing), rounded(schedule.shape.floor_cycles()));
  if (report.baseline) page.line("  TensileLite's default: {}", timing_text(*report.baseline));
  if (const ScheduleTiming& timing = report.timing; timing.time_us) {
    const std::string against =
        report.baseline ? fmt::format(" Against the default's {:.1f} us, that is {}.", *report.baseline->time_us,
                                      launch_change(*report.baseline, timing)->text())
                        : "";
    page.paragraph("  ", "The launch takes {:.1f} us at {:.0f} MHz.{} {}", *timing.time_us, timing.clock_mhz, against,
                   conditions_text(timing.cache_state, timing.noise));
  }
  for (const ScheduleFinding& finding : report.findings) {
    const std::string line = finding.lines.empty() ? "" : fmt::format(":{}", finding.lines[0]);
    page.diagnostic(schedule.file + line, finding.severity, finding.message, finding.fix);
  }
  const auto stalls = report.timing.stalls();
  if (!stalls.empty()) page.section("Longest stalls, in cycles per iteration");
  for (const auto& [path, step] : page.first(stalls, kSlotStallsShown)) {
    page.line("  {:>5}  {:<20} path {}  {}", rounded(step.stall), schedule.describe(step.step), path,
              describe(step.cause));
  }
  page.section("Assumptions");
  page.paragraphs("  ", report.assumptions);
  return page;
}

std::string first_error_or_longest_stall(const Schedule& schedule, const ScheduleReport& report) {
  if (!report.clean()) return "error: " + report.findings[0].kind;
  const auto stalls = report.timing.stalls();
  if (stalls.empty()) return {};
  const StepTiming& longest = stalls[0].second;
  return fmt::format("{}: {}, {}", schedule.describe(longest.step), rounded(longest.stall), describe(longest.cause));
}

std::string percent_text(double share) { return decimals(100 * share, 1) + "%"; }

/// Times compare only where the product is the same.
std::optional<TimeChange> change_from(const ScheduleRow& first, const EvaluatedSchedule& other) {
  if (!first.evaluated || first.evaluated->schedule.shape.tile.text() != other.schedule.shape.tile.text()) return {};
  return launch_change(first.evaluated->report.timing, other.report.timing);
}

std::string schedules_table(const std::vector<ScheduleRow>& rows, const ReportOptions& options) {
  constexpr auto kRow = "{:<27}{:<20}{:>7}{}{:>8}{:>12}{:>9}  {}";
  constexpr auto kLaunch = "{:>10}{:>10}{:>6}{:>13}";
  const auto launched = [](const ScheduleRow& row) { return row.evaluated && row.evaluated->report.timing.time_us; };
  const bool launches = std::ranges::any_of(rows, launched);
  Page page{options};
  page.heading(kRow, "schedule", "kernel", "buffers",
               launches ? fmt::format(kLaunch, "time, us", "vs first", "MHz", "default, us") : "", "cycles",
               "efficiency", "default", "first error, or longest stall");
  for (const ScheduleRow& row : rows) {
    const std::string name = std::filesystem::path(row.file).filename().string();
    if (!row.evaluated) {
      page.line("{:<27}{:<20}not read", name, row.kernel);
      continue;
    }
    const auto& [schedule, report] = *row.evaluated;
    const ScheduleTiming& timing = report.timing;
    const auto change = &row == &rows.front() ? std::nullopt : change_from(rows.front(), *row.evaluated);
    const std::string launch = launches ? fmt::format(kLaunch, decimals(*timing.time_us, 1),
                                                      change ? change->short_text() : "", decimals(timing.clock_mhz, 0),
                                                      report.baseline ? decimals(*report.baseline->time_us, 1) : "")
                                        : "";
    const LoopShape& shape = schedule.shape;
    page.line(kRow, name, fmt::format("{} {} {}", shape.tile.text(), shape.layout, shape.dtype), shape.buffers, launch,
              rounded(timing.cycles_per_iteration), percent_text(timing.mfma_efficiency),
              report.baseline ? percent_text(report.baseline->mfma_efficiency) : "",
              first_error_or_longest_stall(schedule, report));
  }
  const auto first = std::ranges::find_if(rows, [](const ScheduleRow& row) { return row.evaluated.has_value(); });
  if (first != rows.end()) page.line("Caches start {}.", name_of(first->evaluated->report.timing.cache_state));
  return page.text;
}

}  // namespace

std::string report_of(const std::vector<ScheduleRow>& rows, const ReportOptions& options) {
  if (rows.size() == 1 && rows[0].evaluated) {
    return options.json ? json_document(schedule_json(*rows[0].evaluated))
                        : schedule_page(*rows[0].evaluated, options).text;
  }
  if (!options.json) return schedules_table(rows, options);
  const auto row_json = [&](const ScheduleRow& row) {
    if (!row.evaluated) return Json{{"file", row.file}, {"kernel", row.kernel}, {"error", row.error}};
    return with_change(merged({{"file", row.file}}, schedule_json(*row.evaluated)),
                       change_from(rows.front(), *row.evaluated));
  };
  return json_document({{"schedules", json_list(rows, row_json)}});
}

std::string report_of(const std::vector<EvaluatedSchedule>& schedules, const ReportOptions& options) {
  std::vector<ScheduleRow> rows;
  rows.reserve(schedules.size());
  for (const EvaluatedSchedule& one : schedules) rows.push_back({one.schedule.file, {}, one, {}});
  return report_of(rows, options);
}

std::string report_of(const EvaluatedSchedule& given, const OptimizedSchedule& optimized,
                      const ReportOptions& options) {
  const std::optional<TimeChange> change = launch_change(given.report.timing, optimized.report.timing);
  if (options.json) {
    const Json found = merged(timing_json(optimized.report.timing), {{"improved", optimized.improved},
                                                                     {"latencies", optimized.latencies},
                                                                     {"cycles_at_latencies", optimized.cycles},
                                                                     {"text", print_schedule(optimized.schedule)}});
    return json_document(merged(schedule_json(given), {{"optimized", with_change(found, change)}}));
  }
  Page page = schedule_page(given, options);
  page.section(optimized.improved ? "Optimised, as predicted: " + timing_text(optimized.report.timing)
                                  : "The search found nothing faster.");
  if (!optimized.improved) return page.text;
  if (change)
    page.line("  The whole launch takes {:.1f} us, which is {}.", *optimized.report.timing.time_us, change->text());
  page.text += "\n";
  return page.text + print_schedule(optimized.schedule);
}

}  // namespace cdnasim
