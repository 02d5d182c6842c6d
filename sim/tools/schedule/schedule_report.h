// Checks and times a schedule.
//
//   Schedule schedule = read_schedule("nt.py", {.tile = "256x96x64", .layout = "NT", .buffers = 3});
//   move_instruction(schedule, Stream::GrB, 0, 27);
//   const ScheduleReport report = evaluate_schedule(schedule);
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/time_change.h"
#include "sim/run/run.h"
#include "sim/tools/schedule/generate/schedule.h"
#include "sim/tools/schedule/generate/tile_mapping.h"

namespace cdnasim {

/// An instruction of one code path.
struct SchedulePosition {
  int path = 0;
  Step step;
  friend bool operator==(SchedulePosition, SchedulePosition) = default;
};

/// A change to syncCode.
struct SyncEdit {
  std::optional<int> entry;  ///< Without one, `op` is added at `index`.
  std::optional<SyncOp> op;  ///< Without one, the entry is removed.
  int index = 0;

  void apply(Schedule& schedule) const;
};

struct ScheduleFinding {
  std::string kind;
  Severity severity = Severity::Error;
  std::vector<SchedulePosition> positions;  ///< The instructions or MFMAs that go wrong.
  std::vector<SchedulePosition> others;     ///< Those that they clash with.
  std::vector<int> lines;                   ///< In the schedule's file.
  std::string message;
  std::string fix;
  std::optional<SyncEdit> edit;  ///< Carries out the fix, where that is one wait or barrier.
};

/// Means over the iterations and waves that were timed.
struct StepTiming {
  Step step;
  double cycles = 0;           ///< From its first attempt to the next instruction's.
  double stall = 0;            ///< The part of `cycles` in which it did not issue.
  Cause cause = Cause::Issue;  ///< Of most of the stall.
};

struct ScheduleTiming {
  double cycles_per_iteration = 0;
  double mfma_efficiency = 0;
  std::vector<std::vector<StepTiming>> paths;  ///< Each follows Schedule::body.
  std::optional<double> time_us;               ///< With ScheduleOptions::whole_launch.
  double clock_mhz = 0;                        ///< That `time_us` rests on, or else the cycles.
  double noise = 0;                            ///< Of `time_us`.
  CacheState cache_state = CacheState::Warm;

  /// The steps that stall, each with its path, the worst first. An MFMA that waits for the one before it loses nothing.
  std::vector<std::pair<int, StepTiming>> stalls() const;
};

/// Nothing unless both are whole launches.
std::optional<TimeChange> launch_change(const ScheduleTiming& a, const ScheduleTiming& b);

/// The round trip of a load, in cycles, while every CU runs a GEMM (ROCm/gfx950-gluon-tutorials,
/// docs/tcp_bound_tile_model.md). The search sifts its candidates with it.
inline constexpr int kLoadedLatency = 1000;

struct ScheduleOptions {
  std::string gpu = "mi355x";
  std::vector<std::string> settings;  ///< KEY=VALUE

  std::optional<GemmShape> gemm;  ///< The product; by default 16 by 16 tiles and a K of 8192.

  TileMapping mapping;

  /// The loop's figures come from its first iterations on one XCD. This also runs the whole launch, for its time.
  bool whole_launch = false;
  std::int64_t latency = 0;  ///< A what-if: unless 0, one CU runs, and each load's round trip takes this many cycles.
  bool baseline = false;     ///< Also times TensileLite's default schedule for the kernel.
  int threads = 0;
  ProgressCallback progress;
};

struct ScheduleReport {
  std::vector<ScheduleFinding> findings;  ///< Errors first.
  ScheduleTiming timing;
  std::vector<std::string> assumptions;
  std::optional<ScheduleTiming> baseline;  ///< With ScheduleOptions::baseline, if the default fits the registers.

  bool clean() const { return findings.empty() || findings.front().severity != Severity::Error; }
};

struct EvaluatedSchedule {
  Schedule schedule;
  ScheduleReport report;
};

/// A row of a comparison: a schedule, or the reason why one could not be read or expanded.
struct ScheduleRow {
  std::string file;
  std::string kernel;
  std::optional<EvaluatedSchedule> evaluated;
  std::string error;
};

/// A few tenths of a second without `whole_launch`. Throws InputError.
ScheduleReport evaluate_schedule(const Schedule& schedule, const ScheduleOptions& options = {});

/// Every branch in these files and folders that is for `request`. Throws InputError if one holds none.
std::vector<ScheduleRow> evaluate_branches(const std::vector<std::string>& paths, const LoopRequest& request,
                                           const ScheduleOptions& options = {});

/// The schedule's complete GEMM, to simulate or check like any other kernel.
Job schedule_job(const Schedule& schedule, const ScheduleOptions& options = {});

}  // namespace cdnasim
