// Times a schedule's kernel with the engine that times every other.
#pragma once

#include "sim/tools/schedule/generate/schedule_kernel.h"
#include "sim/tools/schedule/schedule_report.h"

namespace cdnasim::schedule {

/// A job, with the step that each of its instructions came from.
struct Expanded {
  Job job;
  std::map<int, StepOrigin> origins;

  /// Null for an instruction that is no step.
  const StepOrigin* origin_of(InstructionIndex instruction) const;
};

/// The product that was asked for, or else the size at which schedules are usually measured: 16 by 16 tiles, K 8192.
GemmShape product_for(const LoopShape& shape, const ScheduleOptions& options);

/// The same, with K long enough for kTimedIterations.
GemmShape product_for_loop(const LoopShape& shape, const ScheduleOptions& options);

/// A job with a machine and nothing else. Throws InputError unless its target is kScheduleTarget.
Job machine_for(const ScheduleOptions& options);

/// As machine_for, cut down to one CU whose loads make a round trip in `latency` cycles.
Job one_cu_for(const ScheduleOptions& options, std::int64_t latency);

/// Gives `machine` the schedule's kernel and launch. `loop_only` is as for expand_schedule, with one workgroup.
Expanded expand(Job machine, const Schedule& schedule, const GemmShape& product, int loop_only = 0);

/// Iterations that time_steady_loop leaves out, at the start and the end together.
inline constexpr int kUnsteadyIterations = 4;
inline constexpr int kTimedIterations = kUnsteadyIterations + 20;

/// For a `loop_only` kernel.
ScheduleTiming time_steady_loop(const Schedule& schedule, const Expanded& kernel);
ScheduleTiming time_launch(const Schedule& schedule, const Expanded& kernel, const ScheduleOptions& options);

}  // namespace cdnasim::schedule
