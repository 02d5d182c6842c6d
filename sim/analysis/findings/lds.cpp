#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "model/lds/lds_banks.h"
#include "sim/analysis/findings/rules.h"
#include "sim/analysis/wording.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

const WorstLdsAccess* worst_access(const Evidence& evidence, InstructionIndex index) {
  const auto found = std::ranges::find(evidence.result.worst_lds, index, &WorstLdsAccess::instruction);
  return found != evidence.result.worst_lds.end() ? &*found : nullptr;
}

LdsExplanation explain(const Evidence& evidence, const WorstLdsAccess& worst) {
  return explain_lds(evidence.machine, evidence.timing[worst.instruction].lds, worst.access);
}

/// "32-way bank conflict: lanes 0-31 meet on bank 0".
std::string collision(const Evidence& evidence, InstructionIndex index) {
  const WorstLdsAccess* worst = worst_access(evidence, index);
  if (worst == nullptr) return "bank conflicts";
  const LdsExplanation explanation = explain(evidence, *worst);
  const auto group = std::ranges::max_element(explanation.groups, {}, &LaneGroupPasses::passes);
  if (group == explanation.groups.end()) return "bank conflicts";
  return fmt::format("{}-way bank conflict, lanes {} on bank {}", group->passes, lane_list(group->colliding),
                     group->worst_bank);
}

}  // namespace

Findings lds_bank_conflicts(const Evidence& evidence) {
  const auto& stats = evidence.result.instructions;
  Findings findings;
  for (const Site& site : heaviest_sites(evidence, [&](InstructionIndex i) { return stats[i].lds_conflict_cycles; })) {
    findings.push_back({
        .kind = "lds_bank_conflict",
        .severity = Severity::Warning,
        .instructions = site.instructions,
        .message = fmt::format("{}: {}. {:.3g} conflict cycles each time, {} in all.", site.describe(evidence.program),
                               collision(evidence, site.instructions.front()), share(site.weight, site.executions),
                               with_commas(site.weight)),
        .fix = "Pad or swizzle the array; `cdnasim layout` searches for a layout without conflicts.",
        .what_if = "no-lds-conflicts",
    });
  }
  return findings;
}

Findings misaligned_lds(const Evidence& evidence) {
  const auto& stats = evidence.result.instructions;
  Findings findings;
  for (const Site& site : heaviest_sites(evidence, [&](InstructionIndex i) { return stats[i].lds_unaligned_cycles; })) {
    const InstructionIndex index = site.instructions.front();
    const unsigned alignment = std::bit_ceil(unsigned{evidence.timing[index].lds.bytes});
    const WorstLdsAccess* worst = worst_access(evidence, index);
    const LaneMask lanes = worst != nullptr ? explain(evidence, *worst).misaligned : 0;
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
    });
  }
  return findings;
}

Findings contended_lds_atomics(const Evidence& evidence) {
  const auto extra_cycles = [&](InstructionIndex index) {
    const WorstLdsAccess* worst = evidence.timing[index].lds.atomic ? worst_access(evidence, index) : nullptr;
    return worst != nullptr ? explain(evidence, *worst).cost.address_cycles : 0;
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
    });
  }
  return findings;
}

}  // namespace cdnasim
