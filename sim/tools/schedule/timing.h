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

/// A job with a machine and nothing else. Throws InputError unless its target is kScheduleTarget.
Job machine_for(const ScheduleOptions& options);

/// As machine_for, cut down to one CU whose loads make a round trip in `latency` cycles.
Job one_cu_for(const ScheduleOptions& options, std::int64_t latency);

/// Gives `machine` the schedule's kernel, and a launch of the whole product; with `loop_only`, of one workgroup.
Expanded expand(Job machine, const Schedule& schedule, const GemmShape& product, const Expansion& expansion = {});

/// The loop alone, for time_steady_loop.
Expanded expand_loop(Job machine, const Schedule& schedule, const ScheduleOptions& options, int every = 1);
ScheduleTiming time_steady_loop(const Schedule& schedule, const Expanded& kernel);

/// As `options` ask: the one figure that every front end gives.
ScheduleTiming time_schedule(const Schedule& schedule, const ScheduleOptions& options);

}  // namespace cdnasim::schedule
