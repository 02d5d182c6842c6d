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
  json["stalls"] = Json::array();
  for (const auto& [path, step] : report.timing.stalls()) {
    json["stalls"].push_back(
        merged(position_json(schedule, {path, step.step}), {{"cycles", step.stall}, {"cause", name_of(step.cause)}}));
  }
  return merged(json, {{"findings", json_list(report.findings, schedule_finding_json, schedule)},
                       {"assumptions", report.assumptions}});
}

std::string timing_text(const ScheduleTiming& timing) {
  return fmt::format("{}{} cycles per iteration, {:.1f}% MFMA efficiency",
                     timing.time_us ? fmt::format("{:.1f} us at {:.0f} MHz, ", *timing.time_us, timing.clock_mhz) : "",
                     rounded(timing.cycles_per_iteration), 100 * timing.mfma_efficiency);
}

Page schedule_page(const EvaluatedSchedule& evaluated, const ReportOptions& options) {
  const auto& [schedule, report] = evaluated;
  Page page{options};
  page.heading("{}: {}", schedule.shape.text(), verdict_text(report.findings));
  page.line("  {} (floor {} cycles)", timing_text(report.timing), rounded(schedule.shape.mfmas() * kMfmaCycles));
  if (report.timing.time_us) page.line("  {}", conditions_text(report.timing.cache_state, report.timing.noise));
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

std::string schedules_table(const std::vector<EvaluatedSchedule>& schedules, const ReportOptions& options) {
  constexpr auto kRow = "{:<28}{:>8}{}{:>8}{:>12}  {}";
  constexpr auto kLaunch = "{:>10}{:>10}{:>6}";
  const ScheduleTiming& first = schedules.front().report.timing;
  Page page{options};
  page.heading(kRow, "schedule", "buffers", first.time_us ? fmt::format(kLaunch, "time, us", "vs first", "MHz") : "",
               "cycles", "efficiency", "first error, or longest stall");
  for (const auto& [schedule, report] : schedules) {
    const ScheduleTiming& timing = report.timing;
    std::string launch;
    if (const auto change = launch_change(first, timing)) {
      launch = fmt::format(kLaunch, decimals(*timing.time_us, 1), &timing == &first ? "" : change->short_text(),
                           decimals(timing.clock_mhz, 0));
    }
    page.line(kRow, std::filesystem::path(schedule.file).filename().string(), schedule.shape.buffers, launch,
              rounded(timing.cycles_per_iteration), decimals(100 * timing.mfma_efficiency, 1) + "%",
              first_error_or_longest_stall(schedule, report));
  }
  page.line("Caches start {}.", name_of(first.cache_state));
  return page.text;
}

}  // namespace

std::string report_of(const std::vector<EvaluatedSchedule>& schedules, const ReportOptions& options) {
  const EvaluatedSchedule& first = schedules.at(0);
  if (!options.json)
    return schedules.size() > 1 ? schedules_table(schedules, options) : schedule_page(first, options).text;
  if (schedules.size() == 1) return json_document(schedule_json(first));
  const auto row = [&](const EvaluatedSchedule& one) {
    return with_change(merged({{"file", one.schedule.file}}, schedule_json(one)),
                       launch_change(first.report.timing, one.report.timing));
  };
  return json_document({{"schedules", json_list(schedules, row)}});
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
  if (change) page.line("  The whole launch is {}.", change->text());
  const auto three = [](const auto& of) { return rounded(of[0]) + " / " + rounded(of[1]) + " / " + rounded(of[2]); };
  page.line("  {} cycles with round trips of {} cycles\n", three(optimized.cycles), three(optimized.latencies));
  return page.text + print_schedule(optimized.schedule);
}

}  // namespace cdnasim
