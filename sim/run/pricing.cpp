#include "sim/run/pricing.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "model/machine/machine_file.h"
#include "sim/analysis/findings/summary.h"
#include "sim/analysis/time_change.h"
#include "sim/analysis/wording.h"
#include "sim/run/execution.h"

namespace cdnasim {
namespace {

/// Never zero, so that findings that lose nothing share equally.
double weight_of(const Result& result, const Finding& finding) {
  Cycle lost = 0;
  for (const InstructionIndex index : finding.instructions) {
    lost += result.instructions[index].lds_conflict_cycles + result.instructions[index].lds_unaligned_cycles;
  }
  return std::max(lost > 0 ? static_cast<double>(lost) : finding.estimate_us * result.clock_mhz, 1.0);
}

/// Nothing if the kernel cannot run that way, as when its workgroups rely on their order.
std::optional<Result> run_without(const Job& job, const std::string& what_if, const RunOptions& options,
                                  const Execution& execution) {
  try {
    return simulate(with_settings(job, what_if_named(what_if).settings), options, execution);
  } catch (const KernelFault&) {
    return std::nullopt;
  }
}

}  // namespace

void price_findings(const Job& job, Result& result, const RunOptions& options) {
  price_findings(job, result, options, {});
}

void price_findings(const Job& job, Result& result, const RunOptions& options, const Execution& execution) {
  RunOptions timing_only{.save = false, .engine = options.engine};
  timing_only.engine.record = {};
  timing_only.engine.allow_sampling = result.sampled;

  std::map<std::string, double> weights;
  for (const Finding& finding : result.findings) {
    if (!finding.what_if.empty()) weights[finding.what_if] += weight_of(result, finding);
  }
  for (const auto& [what_if, total] : weights) {
    const std::optional<Result> without = run_without(job, what_if, timing_only, execution);
    const bool faster = without && time_change(result, *without).verdict == TimeVerdict::Faster;
    const double gain_us = faster ? result.time_us - without->time_us : 0;
    const Cycle gain = faster ? std::max<Cycle>(result.cycles - without->cycles, 0) : 0;
    for (Finding& finding : result.findings) {
      if (finding.what_if != what_if) continue;
      const double part = share(weight_of(result, finding), total);
      finding.cost = std::llround(gain * part);
      finding.cost_us = gain_us * part;
    }
  }
  for (Finding& finding : result.findings) {
    if (!finding.what_if.empty() || finding.estimate_us < 0) continue;
    finding.cost = std::llround(finding.estimate_us * result.clock_mhz);
    finding.cost_us = finding.estimate_us;
  }
  std::erase_if(result.findings,
                [](const Finding& finding) { return finding.severity == Severity::Advice && finding.cost_us == 0; });
  rank_findings(result.findings);
}

}  // namespace cdnasim
