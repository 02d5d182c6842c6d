#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "model/lds/lds_banks.h"
#include "sim/analysis/findings/rules.h"
#include "sim/analysis/wording.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// Of an instruction's worst access; empty if none is known.
LdsExplanation explain_worst(const Evidence& evidence, InstructionIndex index) {
  const auto worst = std::ranges::find(evidence.result.worst_lds, index, &WorstLdsAccess::instruction);
  if (worst == evidence.result.worst_lds.end()) return {};
  return explain_lds(evidence.machine, evidence.timing[index].lds, worst->access);
}

/// "32-way bank conflict: lanes 0-31 meet on bank 0".
std::string collision(const Evidence& evidence, InstructionIndex index) {
  const LdsExplanation explanation = explain_worst(evidence, index);
  const auto group = std::ranges::max_element(explanation.groups, {}, &LaneGroupPasses::passes);
  if (group == explanation.groups.end()) return "bank conflicts";
  return fmt::format("{}-way bank conflict, lanes {} on bank {}", group->passes, lane_list(group->colliding),
                     group->worst_bank);
}

/// Of taking each instruction's `lost` cycles off the banks, and off the waits for it.
double gain_without(const Evidence& evidence, const Site& site, const std::function<Cycle(InstructionIndex)>& lost) {
  const Estimator& estimator = evidence.estimator;
  return estimator.gain_us(terms_after(evidence, site, [&](Terms& terms, InstructionIndex index) {
    const double part = std::min(1.0, share(lost(index), evidence.result.instructions[index].busy_cycles));
    estimator.remove_pipe_time(terms, index, part);
    // Waves that leave a barrier together wait for one another's conflicts too, however idle LDS is on average.
    const Cycle beyond_latency = estimator.waited_for(index) -
                                 evidence.machine.core.lds.latency * evidence.result.instructions[index].executions;
    estimator.remove_cycles(terms, Cause::WaitLds, part * static_cast<double>(std::max<Cycle>(beyond_latency, 0)));
  }));
}

}  // namespace

Findings lds_bank_conflicts(const Evidence& evidence) {
  const auto& stats = evidence.result.instructions;
  Findings findings;
  const auto lost = [&](InstructionIndex index) { return stats[index].lds_conflict_cycles; };
  for (const Site& site : heaviest_sites(evidence, lost)) {
    findings.push_back({
        .kind = "lds_bank_conflict",
        .severity = Severity::Warning,
        .instructions = site.instructions,
        .message = fmt::format("{}: {}. {:.3g} conflict cycles each time, {} in all.", site.describe(evidence.program),
                               collision(evidence, site.instructions.front()), share(site.weight, site.executions),
                               with_commas(site.weight)),
        .fix = evidence.timing[site.instructions.front()].lds.atomic
                   ? "Give each lane, or each few, a copy of the counters in a bank of its own."
                   : "Pad or swizzle the array; `cdnasim layout` searches for a layout without conflicts.",
        .what_if = "no-lds-conflicts",
        .estimate_us = gain_without(evidence, site, lost),
    });
  }
  return findings;
}

Findings misaligned_lds(const Evidence& evidence) {
  const auto& stats = evidence.result.instructions;
  Findings findings;
  const auto lost = [&](InstructionIndex index) { return stats[index].lds_unaligned_cycles; };
  for (const Site& site : heaviest_sites(evidence, lost)) {
    const InstructionIndex index = site.instructions.front();
    const unsigned alignment = std::bit_ceil(unsigned{evidence.timing[index].lds.bytes});
    const LaneMask lanes = explain_worst(evidence, index).misaligned;
    findings.push_back({
        .kind = "lds_misaligned",
        .severity = Severity::Warning,
        .instructions = site.instructions,
        .message =
            fmt::format("{}: {} not aligned to {} bytes, which loses {} in all.", site.describe(evidence.program),
                        lanes != 0 ? fmt::format("the addresses of lanes {} are", lane_list(lanes)) : "addresses are",
                        alignment, counted(site.weight, "LDS cycle")),
        .fix = fmt::format("Make the array's start and row pitch multiples of {} bytes.", alignment),
        .what_if = "no-lds-conflicts",
        .estimate_us = gain_without(evidence, site, lost),
    });
  }
  return findings;
}

Findings contended_lds_atomics(const Evidence& evidence) {
  const auto extra_cycles = [&](InstructionIndex index) {
    return evidence.timing[index].lds.atomic ? explain_worst(evidence, index).cost.address_cycles : 0;
  };
  const auto weight = [&](InstructionIndex i) { return extra_cycles(i) * evidence.result.instructions[i].executions; };
  Findings findings;
  for (const Site& site : heaviest_sites(evidence, weight)) {
    findings.push_back({
        .kind = "lds_atomic_contention",
        .instructions = site.instructions,
        .message = fmt::format("{}: lanes with one address take turns, for up to {} each time.",
                               site.describe(evidence.program),
                               counted(extra_cycles(site.instructions.front()), "extra cycle")),
        .fix = "Combine the lanes' values first, or give lanes separate copies of the counter.",
        .estimate_us = gain_without(evidence, site, weight),
    });
  }
  return findings;
}

}  // namespace cdnasim
