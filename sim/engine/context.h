#pragma once

#include <optional>
#include <vector>

#include "model/l2_request.h"
#include "model/lds_cost_cache.h"
#include "model/machine.h"
#include "sim/engine/engine.h"
#include "sim/engine/issue_rules.h"
#include "sim/engine/sample.h"
#include "sim/engine/tally.h"

namespace cdnasim {

/// What stays the same throughout a run.
struct LaunchContext {
  const Machine& machine;
  WaveSource& source;
  const EngineOptions& options;
  Dispatch dispatch;
  Occupancy occupancy;
  std::vector<TimedOp> ops;
  bool code_fits_cache = false;
  std::optional<Sample> sample;
  std::optional<std::uint64_t> only_workgroup;
};

/// What the CUs of one XCD share. One thread uses it at a time.
struct XcdContext {
  XcdContext(const LaunchContext& launch_context, int number)
      : launch(launch_context), xcd(number), tally(launch.ops.size()), lds_costs(launch.machine) {}

  const LaunchContext& launch;
  int xcd;
  Window window;
  L2Requests requests;
  Tally tally;
  LdsCostCache lds_costs;
  Effects effects;
};

}  // namespace cdnasim
