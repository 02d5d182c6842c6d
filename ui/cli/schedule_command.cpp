#include <limits>
#include <memory>
#include <optional>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/support/files.h"
#include "sim/support/ranking.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "sim/tools/schedule/optimizer.h"
#include "ui/cli/result_json.h"
#include "ui/cli/verdict.h"
#include "ui/options/schedule_options.h"

namespace cdnasim::ui {
namespace {

constexpr std::size_t kSlotStallsShown = 5;
constexpr std::int64_t kMostCandidates = 1'000'000;

struct ScheduleArguments {
  CommonOptions common;
  std::vector<std::string> files;
  LoopRequest request;
  ScheduleOptions schedule;
  std::string emit;
  bool optimize = false;
  std::int64_t seed = static_cast<std::int64_t>(OptimizeOptions{}.seed);
  std::int64_t candidates = OptimizeOptions{}.candidates;
};

struct Optimized {
  OptimizedSchedule found;
  ScheduleReport report;
};

Json timing_json(const ScheduleTiming& timing) {
  Json json = {{"cycles_per_iteration", timing.cycles_per_iteration}, {"mfma_efficiency", timing.mfma_efficiency}};
  json["cache_state"] = name_of(timing.cache_state);
  if (timing.time_us)
    json.update({{"time_us", *timing.time_us}, {"clock_mhz", timing.clock_mhz}, {"noise", timing.noise}});
  return json;
}

/// Nothing unless both are whole launches. One CU has a fixed clock and no noise, so its cycles can be compared as they
/// are.
std::optional<TimeChange> launch_change(const ScheduleTiming& a, const ScheduleTiming& b) {
  if (!a.time_us || !b.time_us) return std::nullopt;
  return time_change(NoisyTime{*a.time_us, a.noise}, {*b.time_us, b.noise});
}

Json position_json(const Schedule& schedule, SchedulePosition position) {
  return {{"stream", schedule.name_of(position.step.stream)},
          {"entry", position.step.entry},
          {"index", position.step.index},
          {"path", position.path}};
}

/// The steps that stall, the worst first. An MFMA that waits for the one before it loses nothing.
std::vector<std::pair<int, StepTiming>> stalls_of(const ScheduleTiming& timing) {
  std::vector<std::pair<int, StepTiming>> stalls;
  for (int path = 0; path < std::ssize(timing.paths); ++path) {
    for (const StepTiming& step : timing.paths[path]) {
      if (step.stall >= 1 && step.cause != Cause::MfmaBusy) stalls.emplace_back(path, step);
    }
  }
  rank_by(stalls, [](const auto& stall) { return stall.second.stall; });
  return stalls;
}

Json json_of(const Schedule& schedule, const ScheduleReport& report, const std::optional<Optimized>& optimized) {
  Json json = timing_json(report.timing);
  json["findings"] = json["stalls"] = Json::array();
  for (const ScheduleFinding& finding : report.findings) {
    Json positions = Json::array();
    for (const SchedulePosition position : finding.positions) positions.push_back(position_json(schedule, position));
    json["findings"].push_back({{"kind", finding.kind},
                                {"severity", name_of(finding.severity)},
                                {"lines", finding.lines},
                                {"message", finding.message},
                                {"fix", finding.fix},
                                {"places", positions}});
  }
  for (const auto& [path, step] : stalls_of(report.timing)) {
    Json stall = position_json(schedule, {path, step.step});
    stall.update({{"cycles", step.stall}, {"cause", name_of(step.cause)}});
    json["stalls"].push_back(stall);
  }
  json["assumptions"] = report.assumptions;
  if (optimized) {
    json["optimized"] = timing_json(optimized->report.timing);
    json["optimized"].update({{"improved", optimized->found.improved},
                              {"latencies", optimized->found.latencies},
                              {"cycles_at_latencies", optimized->found.cycles},
                              {"text", print_schedule(optimized->found.schedule)}});
    if (const auto change = launch_change(report.timing, optimized->report.timing))
      json["optimized"].update(change_json(*change));
  }
  return json;
}

std::string timing_text(const ScheduleTiming& timing) {
  return fmt::format("{}{:.0f} cycles per iteration, {:.1f}% MFMA efficiency",
                     timing.time_us ? fmt::format("{:.1f} us at {:.0f} MHz, ", *timing.time_us, timing.clock_mhz) : "",
                     timing.cycles_per_iteration, 100 * timing.mfma_efficiency);
}

std::string text_of(const Schedule& schedule, const ScheduleReport& report) {
  std::string text = heading(fmt::format("{}: {}", schedule.shape.text(), verdict_text(report.findings))) + "\n";
  text += fmt::format("  {} (floor {} cycles)\n", timing_text(report.timing), schedule.shape.mfmas() * kMfmaCycles);
  if (report.timing.time_us) text += "  " + conditions_text(report.timing.cache_state, report.timing.noise) + "\n";
  for (const ScheduleFinding& finding : report.findings) {
    const std::string where =
        finding.lines.empty() ? schedule.file : fmt::format("{}:{}", schedule.file, finding.lines[0]);
    text += finding_text(where, finding.severity, finding.message, finding.fix);
  }
  const auto stalls = stalls_of(report.timing);
  if (!stalls.empty()) text += "\n" + heading("Longest stalls, in cycles per iteration") + "\n";
  for (const auto& [path, step] : std::span(stalls).first(std::min(stalls.size(), kSlotStallsShown))) {
    text += fmt::format("  {:>5.0f}  {:<20} path {}  {}\n", step.stall, schedule.describe(step.step), path,
                        describe(step.cause));
  }
  text += "\n" + heading("Assumptions") + "\n";
  for (const std::string& assumption : report.assumptions) text += wrapped("  ", assumption);
  return text;
}

std::string text_of(const Optimized& optimized, const ScheduleTiming& before) {
  if (!optimized.found.improved) return "\n" + heading("The search found nothing faster.") + "\n";
  const std::optional<TimeChange> change = launch_change(before, optimized.report.timing);
  return fmt::format("\n{}\n{}  {:.0f} cycles with round trips of {} cycles\n\n{}",
                     heading("Optimised, as predicted: " + timing_text(optimized.report.timing)),
                     change ? fmt::format("  The whole launch is {}.\n", change->text()) : "",
                     fmt::join(optimized.found.cycles, ", "), fmt::join(optimized.found.latencies, ", "),
                     print_schedule(optimized.found.schedule));
}

Optimized optimize(const Schedule& schedule, const ScheduleOptions& timing, const ScheduleArguments& options,
                   ProgressLine& line) {
  const auto progress = [&](int timed, double best) {
    line.show(fmt::format("{} of {} candidates timed; the best takes {:.0f} cycles", timed, options.candidates, best));
    return true;
  };
  OptimizedSchedule found = optimize_schedule(
      schedule, timing, {static_cast<std::uint64_t>(options.seed), static_cast<int>(options.candidates), progress});
  ScheduleReport report = evaluate_schedule(found.schedule, timing);
  return {std::move(found), std::move(report)};
}

/// One row for each schedule, with its first error or else its longest stall.
ExitStatus compare_schedules(const ScheduleArguments& options) {
  if (options.optimize || !options.emit.empty()) throw InputError("--optimize and --emit take one schedule");
  ExitStatus status = ExitStatus::Done;
  Json list = Json::array();
  const std::string launch_heading =
      options.schedule.whole_launch ? fmt::format("{:>10}{:>10}{:>6}", "time, us", "vs first", "MHz") : "";
  std::string text = heading(fmt::format("{:<28}{:>8}{}{:>8}{:>12}  first error, or longest stall", "schedule",
                                         "buffers", launch_heading, "cycles", "efficiency")) +
                     "\n";
  std::optional<ScheduleTiming> first;
  for (const std::string& file : options.files) {
    const Schedule schedule = read_schedule(file, options.request);
    const ScheduleReport report = evaluate_schedule(schedule, with_common_options(options.schedule, options.common));
    status = std::max(status, status_of(report.findings));
    list.push_back({{"file", file}});
    list.back().update(json_of(schedule, report, std::nullopt));
    if (!first) first = report.timing;
    std::string launch;
    if (const auto change = launch_change(*first, report.timing)) {
      list.back().update(change_json(*change));
      launch = fmt::format("{:>10.1f}{:>10}{:>6.0f}", report.timing.time_us.value_or(0),
                           list.size() > 1 ? change->short_text() : "", report.timing.clock_mhz);
    }

    std::string note = report.clean() ? "" : "error: " + report.findings[0].kind;
    if (const auto stalls = stalls_of(report.timing); report.clean() && !stalls.empty()) {
      const StepTiming& longest = stalls[0].second;
      note = fmt::format("{}: {:.0f}, {}", schedule.describe(longest.step), longest.stall, describe(longest.cause));
    }
    text += fmt::format("{:<28}{:>8}{}{:>8.0f}{:>11.1f}%  {}\n", std::filesystem::path(file).filename().string(),
                        schedule.shape.buffers, launch, report.timing.cycles_per_iteration,
                        100 * report.timing.mfma_efficiency, note);
  }
  if (first) text += fmt::format("Caches start {}.\n", name_of(first->cache_state));
  options.common.json ? print_json({{"schedules", list}}) : print(text);
  return status;
}

ExitStatus run_schedule(const ScheduleArguments& options) {
  if (options.files.empty()) throw InputError("FILE is required (see --help)");
  if (options.files.size() > 1) return compare_schedules(options);
  const Schedule schedule = read_schedule(options.files[0], options.request);
  ScheduleOptions timing = with_common_options(options.schedule, options.common);
  ScheduleReport report;
  std::optional<Optimized> optimized;
  {
    ProgressLine line;
    timing.progress = line.callback();
    report = evaluate_schedule(schedule, timing);
    if (options.optimize) optimized = optimize(schedule, timing, options, line);
  }
  if (!options.emit.empty()) {
    write_file(options.emit, schedule_job(optimized ? optimized->found.schedule : schedule, timing).program->listing);
  }
  if (options.common.json) {
    print_json(json_of(schedule, report, optimized));
  } else {
    print(text_of(schedule, report) + (optimized ? text_of(*optimized, report.timing) : ""));
  }
  return status_of(report.findings);
}

}  // namespace

void add_schedule_command(Command& root) {
  const auto options = std::make_shared<ScheduleArguments>();
  Command command =
      root.add_command("schedule", "Check, time and improve a hipBLASLt main-loop schedule",
                       "  cdnasim schedule kernels/schedules/nt_merged.py\n"
                       "  cdnasim schedule loop.py --tile 256x96x64 --layout NT --dtype bf16 --buffers 3\n"
                       "  cdnasim schedule CustomSchedule.py --tile 256x256x64 --layout TN --optimize");
  command.option("FILE", "", options->files,
                 "The schedule in Python: its assignments, its function or a file of them. Several are compared");
  add_schedule_options(command, options->request, options->schedule);
  command.option("--emit", "FILE.s", options->emit,
                 "Write the complete GEMM; with --optimize, that of the new schedule");
  command.flag("--optimize", options->optimize, "Search for a faster schedule that is still clean");
  command.option("--seed", options->seed, 0, std::numeric_limits<std::int64_t>::max(), "Of the search");
  command.option("--candidates", options->candidates, 1, kMostCandidates,
                 fmt::format("How many schedules the search times; {} by default", options->candidates));
  add_common_options(command, options->common);
  command.action([options] { return run_schedule(*options); });
}

}  // namespace cdnasim::ui
