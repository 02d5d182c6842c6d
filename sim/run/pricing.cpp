#include "sim/run/pricing.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "model/machine/machine_file.h"
#include "sim/analysis/time_change.h"
#include "sim/analysis/wording.h"
#include "sim/support/ranking.h"

namespace cdnasim {
namespace {

/// Never zero, so that findings with no LDS cycles share equally.
double weight_of(const Result& result, const Finding& finding) {
  Cycle lost = 0;
  for (const InstructionIndex index : finding.instructions) {
    lost += result.instructions[index].lds_conflict_cycles + result.instructions[index].lds_unaligned_cycles;
  }
  return static_cast<double>(std::max<Cycle>(lost, 1));
}

}  // namespace

void price_findings(const Job& job, Result& result, const RunOptions& options) {
  RunOptions timing_only{.save = false, .engine = options.engine};
  timing_only.engine.record = {};
  timing_only.engine.allow_sampling = result.sampled;

  std::map<std::string, double> weights;
  for (const Finding& finding : result.findings) {
    if (!finding.what_if.empty()) weights[finding.what_if] += weight_of(result, finding);
  }
  for (const auto& [what_if, total] : weights) {
    const Result without = simulate(with_settings(job, what_if_named(what_if).settings), timing_only);
    const bool faster = time_change(result, without).verdict == TimeVerdict::Faster;
    const double gain_us = faster ? result.time_us - without.time_us : 0;
    const Cycle gain = faster ? std::max<Cycle>(result.cycles - without.cycles, 0) : 0;
    for (Finding& finding : result.findings) {
      if (finding.what_if != what_if) continue;
      const double part = share(weight_of(result, finding), total);
      finding.cost = std::llround(gain * part);
      finding.cost_us = gain_us * part;
    }
  }
  rank_by(result.findings, [](const Finding& finding) {
    return std::tuple{finding.severity == Severity::Error, finding.cost_us, finding.cost};
  });
}

}  // namespace cdnasim
