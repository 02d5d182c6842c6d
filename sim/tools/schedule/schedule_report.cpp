#include "sim/tools/schedule/schedule_report.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"
#include "sim/tools/check/check.h"
#include "sim/tools/schedule/default_schedule.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "sim/tools/schedule/pipeline.h"
#include "sim/tools/schedule/rules.h"
#include "sim/tools/schedule/timing.h"

namespace cdnasim {
namespace {

void append(std::vector<ScheduleFinding>& findings, std::vector<ScheduleFinding> more) {
  std::ranges::move(more, std::back_inserter(findings));
}

/// What the general checker finds in one workgroup of the kernel, which knows nothing of the rules.
std::vector<ScheduleFinding> check_expanded(const Schedule& schedule, const Job& machine) {
  const GemmShape& tile = schedule.shape.tile;
  const auto kernel = schedule::expand(machine, schedule, {tile.m, tile.n, (schedule::kUnrolled + 2) * tile.k});
  std::vector<ScheduleFinding> findings;
  for (const Finding& found : check_kernel(kernel.job, {.advice = false}).findings) {
    if (found.severity != Severity::Error) continue;
    ScheduleFinding finding{.kind = found.kind, .fix = found.fix};
    std::string steps;
    for (const InstructionIndex index :
         std::span(found.instructions).first(std::min<std::size_t>(2, found.instructions.size()))) {
      const StepOrigin* origin = kernel.origin_of(index);
      if (origin == nullptr) continue;
      finding.positions.push_back({origin->path, origin->step});
      steps += (steps.empty() ? " at " : " and ") + schedule.describe(origin->step);
    }
    finding.message = fmt::format("In the expanded kernel{}: {}", steps, found.message);
    findings.push_back(schedule::with_lines(schedule, finding));
  }
  return findings;
}

/// A spoilt LCC never ends the loop, and a spoilt GRInc points outside the matrices. Either is timed in one piece.
Schedule runnable(Schedule schedule, ScheduleReport& report) {
  for (const Stream stream : {Stream::GrIncA, Stream::GrIncB, Stream::Lcc}) {
    const auto spoils = [&](const ScheduleFinding& finding) {
      return finding.others.front().step.stream == stream && finding.kind != "late_increment";
    };
    if (std::ranges::none_of(report.findings, spoils)) continue;
    StreamPlan plan = *schedule.find(stream);
    const int index = stream == Stream::Lcc ? schedule.shape.mfmas() - 1 : plan.on(0).front();
    plan.lists = {std::vector(schedule.length_of(stream), index)};
    std::erase_if(schedule.streams, [&](const StreamPlan& other) { return other.stream == stream; });
    schedule.streams.push_back(plan);
    report.assumptions.push_back(fmt::format("The loop cannot run as written, so it is timed with all of {} at {}.",
                                             schedule.name_of(stream), index));
  }
  return schedule;
}

void add_conditions(const Schedule& schedule, const ScheduleOptions& options, ScheduleReport& report) {
  const TileMapping& mapping = options.mapping;
  report.assumptions.push_back(
      fmt::format("The product is {} on {}, with WorkGroupMapping {}, WorkGroupMappingXCC {} and StaggerU {}.",
                  schedule::product_for(schedule.shape, options).text(), options.gpu, mapping.wgm, mapping.wgm_xcc,
                  mapping.stagger));
  report.assumptions.push_back(
      options.latency > 0 ? fmt::format("What if: one CU runs alone, and a load's round trip is {} cycles (--latency).",
                                        with_commas(options.latency))
                          : "The cycles are those that a thread trace shows: one XCD runs its tiles' first iterations, "
                            "by default with the matrices in "
                            "the Infinity Cache and at the peak clock.");
  if (options.whole_launch) {
    report.assumptions.emplace_back(
        "The time is that of a benchmark: by default its buffers rotate, so they come from HBM, and the "
        "power limit lowers the clock. Its loop takes more cycles.");
  }
}

void add_baseline(const Schedule& schedule, const ScheduleOptions& options, ScheduleReport& report) {
  try {
    report.baseline = schedule::time_schedule(default_schedule(schedule.shape), options);
  } catch (const InputError& error) {
    report.assumptions.push_back(fmt::format("The default schedule is not timed: {}.", error.what()));
  }
}

}  // namespace

std::vector<std::pair<int, StepTiming>> ScheduleTiming::stalls() const {
  std::vector<std::pair<int, StepTiming>> found;
  for (int path = 0; path < std::ssize(paths); ++path) {
    for (const StepTiming& step : paths[path]) {
      if (step.stall >= 1 && step.cause != Cause::MfmaBusy) found.emplace_back(path, step);
    }
  }
  rank_by(found, [](const auto& stall) { return stall.second.stall; });
  return found;
}

std::optional<TimeChange> launch_change(const ScheduleTiming& a, const ScheduleTiming& b) {
  if (!a.time_us || !b.time_us) return std::nullopt;
  return time_change(NoisyTime{*a.time_us, a.noise}, {*b.time_us, b.noise});
}

Job schedule_job(const Schedule& schedule, const ScheduleOptions& options) {
  const GemmShape product = schedule::product_for(schedule.shape, options);
  return schedule::expand(schedule::machine_for(options), schedule, product, {options.mapping}).job;
}

void SyncEdit::apply(Schedule& schedule) const {
  if (!op) return remove_sync(schedule, *entry);
  if (entry) {
    schedule.sync[*entry] = *op;
  } else {
    add_sync(schedule, *op, index);
  }
}

ScheduleReport evaluate_schedule(const Schedule& schedule, const ScheduleOptions& options) {
  validate(schedule);
  ScheduleReport report{.findings = schedule::check_order(schedule)};
  const Schedule timed = runnable(schedule, report);
  append(report.findings, schedule::check_waits(schedule));

  if (report.findings.empty())
    append(report.findings, check_expanded(schedule, schedule::one_cu_for(options, kLoadedLatency)));
  report.timing = schedule::time_schedule(timed, options);
  add_conditions(schedule, options, report);
  if (options.baseline) add_baseline(schedule, options, report);
  if (!schedule.unknown_flags.empty())
    report.assumptions.push_back(
        fmt::format("The kernel is expanded without {}.", joined(schedule.unknown_flags, ", ")));
  report.assumptions.emplace_back(
      "The kernel is expanded from the schedule's rules, not by TensileLite. A load counts as touching its operand's "
      "whole tile. Finding no error does not prove the schedule correct.");
  if (report.findings.empty()) append(report.findings, schedule::advise_on_sync(schedule, report.timing));
  return report;
}

std::vector<ScheduleRow> evaluate_branches(const std::vector<std::string>& paths, const LoopRequest& request,
                                           const ScheduleOptions& options) {
  schedule::machine_for(options);  // A wrong GPU is no fault of a row.
  std::vector<ScheduleRow> rows;
  for (const std::string& path : paths) {
    for (const ScheduleBranch& branch : read_branches(path, request)) {
      ScheduleRow& row = rows.emplace_back(ScheduleRow{branch.file, branch.kernel, {}, branch.error});
      try {
        if (branch.schedule) row.evaluated = {*branch.schedule, evaluate_schedule(*branch.schedule, options)};
      } catch (const InputError& error) {
        row.error = error.what();
      }
    }
  }
  return rows;
}

}  // namespace cdnasim
