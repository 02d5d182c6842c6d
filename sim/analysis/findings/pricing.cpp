#include "sim/analysis/findings/pricing.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/machine_file.h"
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
    const Cycle without = simulate(with_settings(job, what_if_named(what_if).settings), timing_only).cycles;
    const Cycle gain = std::max<Cycle>(result.cycles - without, 0);
    for (Finding& finding : result.findings) {
      if (finding.what_if == what_if) finding.cost = std::llround(gain * share(weight_of(result, finding), total));
    }
  }
  rank_by(result.findings,
          [](const Finding& finding) { return std::pair{finding.severity == Severity::Error, finding.cost}; });
}

}  // namespace cdnasim
