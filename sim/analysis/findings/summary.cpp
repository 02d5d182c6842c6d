#include "sim/analysis/findings/summary.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "model/machine/machine.h"
#include "sim/analysis/findings/limiter.h"
#include "sim/analysis/loops.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/result/noise.h"
#include "sim/support/ranking.h"

namespace cdnasim {
namespace {

constexpr std::array kRules{unknown_addresses,
                            lds_bank_conflicts,
                            misaligned_lds,
                            contended_lds_atomics,
                            spills,
                            contended_atomics,
                            costly_fences,
                            uncoalesced_accesses,
                            l1_set_camping,
                            narrow_accesses,
                            low_reuse,
                            idle_cus,
                            uneven_workgroups,
                            low_occupancy,
                            small_workgroups,
                            divergence,
                            slow_fetch,
                            uneven_waves,
                            long_waits};

/// A finding that explains a wait. The wait is then only its symptom, unless it costs far more.
struct Explanation {
  std::string_view symptom;
  std::vector<std::string_view> causes;
};
const std::array kExplanations{
    Explanation{"memory_wait",
                {"register_spill", "atomic_contention", "fence_cost", "uncoalesced_access", "l1_set_camping",
                 "narrow_access", "low_reuse"}},
    Explanation{"scalar_wait", {"narrow_access", "small_workgroups"}},
    Explanation{"lds_wait", {"lds_bank_conflict", "lds_misaligned", "lds_atomic_contention"}},
    Explanation{"occupancy", {"barrier_wait"}},
    Explanation{"idle_cus", {"load_imbalance"}},
};

bool is_symptom(const Finding& finding, const Findings& all) {
  const auto* explanation = std::ranges::find(kExplanations, finding.kind, &Explanation::symptom);
  if (explanation == kExplanations.end()) return false;
  double explained_us = 0;
  for (const Finding& other : all)
    explained_us += std::ranges::count(explanation->causes, other.kind) > 0 ? other.estimate_us : 0;
  return 2 * explained_us >= finding.estimate_us;
}

Findings findings_of(const Evidence& evidence) {
  constexpr double kWorthAdvice = 0.04;
  // A snippet is part of a kernel, whose time is not known.
  const double time_us = evidence.program.descriptor.present ? evidence.result.time_us : 0;
  Findings all, kept;
  for (const auto rule : kRules) std::ranges::move(rule(evidence), std::back_inserter(all));
  std::erase_if(all, [&](const Finding& finding) {
    return finding.severity == Severity::Advice && finding.estimate_us >= 0 &&
           finding.estimate_us < kWorthAdvice * time_us;
  });
  std::ranges::copy_if(all, std::back_inserter(kept),
                       [&](const Finding& finding) { return !is_symptom(finding, all); });
  return kept;
}

void add_assumptions(const Evidence& evidence, std::vector<std::string>& assumptions) {
  const Result& result = evidence.result;
  std::set<std::string> assumed_groups;
  bool unknown = false;
  for (InstructionIndex index = 0; index < result.instructions.size(); ++index) {
    const TimingClass& timing = evidence.timing[index];
    unknown |= result.instructions[index].unknown_addresses > 0;
    if (result.instructions[index].executions > 0 && timing.unit == Unit::Lds && timing.lds.addresses > 0 &&
        !evidence.machine.lds.banking[static_cast<int>(timing.lds.kind)].measured) {
      assumed_groups.insert(evidence.program.instructions[index].mnemonic);
    }
  }
  if (unknown) assumptions.emplace_back("Accesses with unknown addresses are timed as if they were dense.");
  if (!assumed_groups.empty()) {
    assumptions.push_back(
        fmt::format("The lane groups of {} are assumed, not measured.", fmt::join(assumed_groups, ", ")));
  }
  std::ranges::copy(evidence.program.assumptions, std::back_inserter(assumptions));

  std::set<std::string> seen;
  std::erase_if(assumptions, [&](const std::string& text) { return !seen.insert(text).second; });
}

}  // namespace

void rank_findings(std::vector<Finding>& findings) {
  rank_by(findings, [](const Finding& finding) {
    const double gain_us = finding.cost_us >= 0 ? finding.cost_us : finding.estimate_us;
    const bool doubts_result = gain_us < 0 && finding.severity == Severity::Warning;
    return std::tuple{finding.severity == Severity::Error, doubts_result, gain_us, finding.cost};
  });
}

void summarize(const Machine& machine, Result& result) {
  const Program& program = *result.program;
  std::vector<TimingClass> timing;
  timing.reserve(program.instructions.size());
  for (const Instruction& instruction : program.instructions)
    timing.push_back(timing_class(instruction, program.target));
  result.noise = std::hypot(result.noise, timing_noise(result));
  result.loops = find_loops(result);
  const Evidence evidence{machine, program, result, std::move(timing)};
  add_limiter(evidence, result);
  add_rates(evidence, result);
  std::ranges::move(findings_of(evidence), std::back_inserter(result.findings));
  rank_findings(result.findings);
  add_assumptions(evidence, result.assumptions);
}

}  // namespace cdnasim
