#include "sim/tools/validate/active_lanes.h"

#include "sim/analysis/wording.h"
#include "sim/engine/issue_rules.h"

namespace cdnasim::validation {

double active_lane_share(const Job& job, const RunOptions& options) {
  const std::vector<TimedOp> ops = apply_issue_rules(*job.machine, *job.program);
  const UntimedResult result = run_untimed(job, {.values = true, .save = false, .engine = options.engine});
  double idle = 0, all = 0;
  for (std::size_t index = 0; index < ops.size(); ++index) {
    if (ops[index].port != Port::Vector) continue;
    idle += static_cast<double>(ops[index].hold * result.instructions[index].idle_lanes);
    all += static_cast<double>(ops[index].hold * result.instructions[index].executions * kLanes);
  }
  return share(all - idle, all);
}

}  // namespace cdnasim::validation
