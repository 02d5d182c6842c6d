#pragma once

#include <vector>

#include "model/lds/lds_cost_cache.h"
#include "model/machine/machine.h"
#include "model/memory/l2_request.h"
#include "sim/engine/alu_runs.h"
#include "sim/engine/engine.h"
#include "sim/engine/issue_rules.h"
#include "sim/engine/traffic_log.h"
#include "sim/result/tally.h"

namespace cdnasim {

/// What stays the same throughout a run.
struct LaunchContext {
  const Machine& machine;
  WaveSource& source;
  const EngineOptions& options;
  Dispatch dispatch;
  Occupancy occupancy;
  std::vector<TimedOp> ops;
  bool code_stays_cached = false;  ///< It fits the instruction cache, so a line need be fetched only once.
  bool mfmas_hold_memory = false;  ///< Some MFMA holds back the memory instructions of its SIMD.
};

/// Throws InputError if the launch has no workgroups, or one does not fit a CU.
LaunchContext prepare_launch(const Machine& machine, WaveSource& source, const EngineOptions& options);

/// What the CUs of one XCD share. One thread uses it at a time.
struct XcdContext {
  XcdContext(const LaunchContext& launch_context, int number)
      : launch(launch_context),
        xcd(number),
        tally(launch.ops.size()),
        runs(launch.ops, launch.machine.core.fetch, tally.instructions),
        traffic(launch.dispatch.buffers, launch.ops),
        lds_costs(launch.machine, !launch.options.reference) {}

  const LaunchContext& launch;
  int xcd;
  Window window;
  Cycle horizon = 0;  ///< No CU runs ahead to this cycle.
  Cycle skipped = 0;  ///< How far the launch's time is ahead of the windows'; see Device::skip.
  L2Requests requests;
  Tally tally;
  AluRuns runs;
  TrafficLog traffic;
  LdsCostCache lds_costs;
  Effects effects;
};

}  // namespace cdnasim
