#include "sim/analysis/findings/summary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "model/machine/machine.h"
#include "sim/analysis/findings/rules.h"
#include "sim/analysis/loops.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/result/noise.h"
#include "sim/support/ranking.h"

namespace cdnasim {
namespace {

// Within a severity, findings keep this order until they are priced.
constexpr std::array kRules{unknown_addresses, lds_bank_conflicts,   misaligned_lds, contended_lds_atomics, idle_cus,
                            dominant_waits,    uncoalesced_accesses, l1_set_camping, low_occupancy};

std::string resource_name(const std::string& resource) {
  static const std::map<std::string, std::string> names{
      {"mfma", "the matrix units"}, {"valu", "the vector ALUs"}, {"lds", "LDS bandwidth"},
      {"l1", "L1 bandwidth"},       {"l2", "L2 bandwidth"},      {"llc", "Infinity Cache bandwidth"},
      {"hbm", "HBM bandwidth"}};
  const auto found = names.find(resource);
  return found != names.end() ? found->second : resource;
}

/// The hottest loop, if it takes most of the time and saturates the matrix units of the CUs that it runs on.
const Loop* matrix_bound_loop(const Result& result) {
  if (result.loops.empty()) return nullptr;
  const Loop& loop = result.loops.front();
  return loop.mfma_efficiency >= kSaturated && 2 * loop.cycles.total() > result.wave_cycles.total() ? &loop : nullptr;
}

std::string limiter(const Result& result) {
  if (is_saturated(result)) {
    const auto& [resource, busy] = result.utilization.front();
    return fmt::format("Limited by {}, in use for {} of the launch.", resource_name(resource), percent(busy));
  }
  if (const Loop* loop = matrix_bound_loop(result)) {
    return fmt::format("Limited by the matrix units, in use for {} of the hottest loop.",
                       percent(loop->mfma_efficiency));
  }
  const std::vector<Cause> causes = ranked_causes(result.wave_cycles);
  if (causes.empty()) return "Nothing ran.";
  const Cause cause = causes.front();
  const std::string time = percent(share(result.wave_cycles.of(cause), result.wave_cycles.total()));
  switch (cause) {
    case Cause::Issue: return fmt::format("Limited by instruction issue, {} of the waves' time.", time);
    case Cause::WaitLds:
    case Cause::WaitVmem:
    case Cause::WaitSmem:
    case Cause::Barrier:
      return fmt::format("Limited by latency: waves spend {} of their time {}.", time, describe(cause));
    default: return fmt::format("Limited by stalls: {} of the waves' time is \"{}\".", time, describe(cause));
  }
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

void summarize(const Machine& machine, Result& result) {
  const Program& program = *result.program;
  Evidence evidence{machine, program, result, {}};
  for (const Instruction& instruction : program.instructions) {
    evidence.timing.push_back(timing_class(instruction, program.target));
  }
  result.noise = std::hypot(result.noise, timing_noise(result));
  result.loops = find_loops(result);
  result.limiter = limiter(result);
  for (const auto rule : kRules) std::ranges::move(rule(evidence), std::back_inserter(result.findings));
  rank_by<std::less<>>(result.findings, &Finding::severity);
  add_assumptions(evidence, result.assumptions);
}

}  // namespace cdnasim
