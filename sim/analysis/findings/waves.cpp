#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/analysis/findings/rules.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"

namespace cdnasim {
namespace {

constexpr double kDominantShare = 0.2;
constexpr double kIdleShare = 0.1;

struct WaitRule {
  Cause cause;
  const char* kind;
  const char* fix;
  const char* what_if;
};

constexpr std::array kWaitRules{
    WaitRule{Cause::WaitVmem, "memory_wait", "Issue loads earlier, or keep more in flight before the wait.",
             "perfect-l2"},
    WaitRule{Cause::WaitLds, "lds_wait", "Read from LDS earlier, with other work before the wait.", "no-lds-latency"},
    WaitRule{Cause::WaitSmem, "scalar_wait", "Give each wave more work, or preload the kernel's arguments.", ""},
    WaitRule{Cause::Barrier, "barrier_wait", "Even out the waves' work between barriers, or use fewer barriers.", ""},
};

/// The instruction that `wait` spent most cycles waiting for.
InstructionIndex producer_of(const Result& result, InstructionIndex wait) {
  const auto cycles = [&](const WaitEdge& edge) { return edge.wait == wait ? edge.cycles : 0; };
  const auto longest = std::ranges::max_element(result.waits, {}, cycles);
  return longest != result.waits.end() && longest->wait == wait ? longest->producer : kNoInstruction;
}

std::uint64_t resident_workgroups(const Evidence& evidence) {
  return static_cast<std::uint64_t>(evidence.machine.cus()) * evidence.result.occupancy.workgroups_per_cu;
}

}  // namespace

Findings dominant_waits(const Evidence& evidence) {
  const Result& result = evidence.result;
  const Program& program = evidence.program;
  Findings findings;
  for (const WaitRule& rule : kWaitRules) {
    const double of_all = share(result.wave_cycles.of(rule.cause), result.wave_cycles.total());
    if (of_all < kDominantShare) continue;
    const auto spent = [&](const InstructionStats& stats) { return stats.cycles.of(rule.cause); };
    const InstructionIndex wait =
        std::ranges::max_element(result.instructions, {}, spent) - result.instructions.begin();
    Finding finding{.kind = rule.kind, .instructions = {wait}, .fix = rule.fix, .what_if = rule.what_if};
    finding.message = fmt::format("Waves spend {} of their time {}, most at {}", percent(of_all), describe(rule.cause),
                                  program.where(wait));
    if (const InstructionIndex producer = producer_of(result, wait); producer != kNoInstruction) {
      finding.instructions.push_back(producer);
      finding.message +=
          fmt::format(", for {} at {}", program.instructions[producer].mnemonic, program.where(producer));
    }
    finding.message += ".";
    findings.push_back(std::move(finding));
  }
  return findings;
}

// More waves help only if nothing is saturated, and only if the grid has workgroups to supply them.
Findings low_occupancy(const Evidence& evidence) {
  const Result& result = evidence.result;
  const Occupancy& occupancy = result.occupancy;
  if (occupancy.next_step.empty() || is_saturated(result) || result.workgroups <= resident_workgroups(evidence))
    return {};
  return {{
      .kind = "occupancy",
      .message =
          fmt::format("A SIMD holds {} of a possible {}, limited by {}, so there is less to run during a wait.",
                      counted(occupancy.waves_per_simd, "wave"), evidence.machine.cu.wave_slots, occupancy.limit),
      .fix = fmt::format("Next step: {}.", occupancy.next_step),
  }};
}

Findings idle_cus(const Evidence& evidence) {
  const std::uint64_t workgroups = evidence.result.workgroups;
  const std::uint64_t cus = evidence.machine.cus();
  if (workgroups <= 1) return {};  // One workgroup is a look at a CU, not a launch to tune.
  const std::uint64_t rounds = divide_up(workgroups, cus);
  const std::uint64_t idle = rounds * cus - workgroups;
  if (share(idle, rounds * cus) < kIdleShare) return {};
  return {{
      .kind = "idle_cus",
      .message = rounds == 1
                     ? fmt::format("{} leave {} of the {} CUs idle.", counted(workgroups, "workgroup"), idle, cus)
                     : fmt::format("{} divide unevenly among {} CUs: {} of them get {}, and the others {}.",
                                   counted(workgroups, "workgroup"), cus, idle, rounds - 1, rounds),
      .fix = fmt::format("Choose a tile or a split that gives a multiple of {} workgroups, or many more.", cus),
  }};
}

}  // namespace cdnasim
