// What holds up a wave: idle lanes, its code, the other waves of its workgroup, and the results that it waits for.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/analysis/findings/rules.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/isa/register_use.h"

namespace cdnasim {
namespace {

constexpr double kDominantShare = 0.2;

/// Four loads in flight in place of one leave a quarter of the waiting.
constexpr double kHiddenByUnrolling = 0.75;

struct WaitRule {
  Cause cause;
  Unit unit;
  const char* kind;
  const char* fix;
  const char* what_if;
};

constexpr std::array kWaitRules{
    WaitRule{Cause::WaitVmem, Unit::Vmem, "memory_wait",
             "Keep more loads in flight: issue those of several iterations or elements before the first is used.",
             "early-loads"},
    WaitRule{Cause::WaitLds, Unit::Lds, "lds_wait", "Read from LDS earlier, with other work before the wait.",
             "no-lds-latency"},
    WaitRule{Cause::WaitSmem, Unit::Smem, "scalar_wait", "Give each wave more work, or preload the kernel's arguments.",
             ""},
};

double idle_share(const InstructionStats& stats) { return share(stats.idle_lanes, stats.executions * kLanes); }

/// The waves' cycles at it, if one of them has far more to do than the mean; otherwise none.
double uneven_cycles(const Result& result, const BarrierStats& barrier) {
  constexpr double kLeastUneven = 0.3;
  const double uneven = 1 - share(barrier.all_instructions, barrier.most_instructions * std::ssize(barrier.last));
  const auto cycles = static_cast<double>(result.instructions[barrier.instruction].cycles.of(Cause::Barrier));
  return uneven >= kLeastUneven && barrier.most_instructions > 0 ? cycles : 0;
}

}  // namespace

Findings divergence(const Evidence& evidence) {
  // With fewer lanes than this it is the work of one thread, which no grouping fills.
  constexpr double kLeastIdle = 0.2, kMostIdle = 1 - 2.5 / kLanes;
  const Program& program = evidence.program;
  const auto& stats = evidence.result.instructions;
  const Site site = merged_site(heaviest_sites(evidence, [&](InstructionIndex index) -> std::int64_t {
    const double idle = idle_share(stats[index]);
    if (evidence.timing[index].unit != Unit::Valu || idle < kLeastIdle || idle > kMostIdle) return 0;
    return std::llround(idle * static_cast<double>(stats[index].busy_cycles));
  }));
  if (site.instructions.empty()) return {};
  const Terms terms = terms_after(evidence, site, [&](Terms& after, InstructionIndex index) {
    evidence.estimator.remove_issue(after, index, idle_share(stats[index]));
  });
  double idle_lanes = 0;
  for (const InstructionIndex index : site.instructions) idle_lanes += static_cast<double>(stats[index].idle_lanes);
  InstructionIndex branch = site.instructions.front();
  while (branch > 0 && !writes_exec(program.instructions[branch])) --branch;
  if (program.source_of(branch).empty()) branch = site.instructions.front();
  const bool from_the_start = idle_share(stats[program.entry]) >= kLeastIdle;
  return {{
      .kind = "divergence",
      .instructions = {from_the_start ? program.entry : branch, site.instructions.front()},
      .message =
          fmt::format("{}, so {} of the vector instructions run with {:.0f} of the {} lanes on average.",
                      from_the_start ? "The workgroup's threads do not fill its waves"
                                     : "Lanes part ways at " + program.where(branch),
                      percent(share(site.executions, instruction_mix(evidence.result)[static_cast<int>(Unit::Valu)])),
                      kLanes - share(idle_lanes, site.executions), kLanes),
      .fix = from_the_start
                 ? fmt::format("Use a multiple of {} threads in a workgroup.", kLanes)
                 : "Group the work so that the lanes of a wave take the same branches and as many iterations.",
      .estimate_us = evidence.estimator.gain_us(terms),
  }};
}

Findings slow_fetch(const Evidence& evidence) {
  constexpr std::int64_t kLongCode = 8 << 10;
  const Result& result = evidence.result;
  const int cache = evidence.machine.memory.instruction_cache.size;
  std::int64_t ran = 0, repeated = 0;
  for (InstructionIndex index = 0; index < result.instructions.size(); ++index) {
    if (result.instructions[index].executions > 0) ran += evidence.program.instructions[index].size;
    if (evidence.per_wave(index) >= 2) repeated += evidence.program.instructions[index].size;
  }
  // Code that fits is fetched once, which matters only if it then hardly runs again.
  const bool runs_once = ran >= kLongCode && 2 * repeated < ran && !evidence.has_rounds();
  if (ran <= cache && !runs_once) return {};
  Terms terms = evidence.estimator.terms();
  evidence.estimator.remove_cycles(terms, Cause::Fetch, static_cast<double>(result.code_miss_cycles));
  return {{
      .kind = "instruction_fetch",
      .message =
          fmt::format("Waves spend {} of their time waiting for code. They run {} of it, {}.",
                      percent(share(result.code_miss_cycles, result.wave_cycles.total())), byte_size(ran),
                      ran > cache ? "and the instruction cache holds " + byte_size(cache) : "most of it only once"),
      .fix = "Unroll and inline less, so that the same code runs again.",
      .what_if = "code-fits-cache",
      .estimate_us = evidence.estimator.gain_us(terms),
  }};
}

double uneven_barrier_share(const Evidence& evidence) {
  double cycles = 0;
  for (const BarrierStats& barrier : evidence.result.barriers) cycles += uneven_cycles(evidence.result, barrier);
  return share(cycles, evidence.result.wave_cycles.total());
}

Findings uneven_waves(const Evidence& evidence) {
  const Result& result = evidence.result;
  const double uneven = uneven_barrier_share(evidence);
  // A wave that polls for another workgroup has no work to share.
  const auto polls = [&](InstructionIndex index) {
    const MemoryShape& shape = evidence.timing[index].memory;
    return result.instructions[index].executions > 0 && (shape.policy.sc1 || shape.op == MemoryOp::Atomic);
  };
  if (uneven < kDominantShare || std::ranges::any_of(result.steering_loads, polls)) return {};
  const BarrierStats worst = std::ranges::max(
      result.barriers, {}, [&](const BarrierStats& barrier) { return uneven_cycles(result, barrier); });
  const auto last = std::ranges::max_element(worst.last);
  const double times = std::accumulate(worst.last.begin(), worst.last.end(), 0.0);
  const double others =
      share(worst.all_instructions - worst.most_instructions, times * static_cast<double>(worst.last.size() - 1));
  Terms terms = evidence.estimator.terms();
  terms.of(Term::Waves) *= 1 - uneven;
  return {{
      .kind = "barrier_wait",
      .instructions = {worst.instruction},
      .message = fmt::format("At the barrier at {}, wave {} comes last {} of the time. The busiest wave runs {:.0f} "
                             "instructions before it, and the others {:.0f}.",
                             evidence.program.where(worst.instruction), last - worst.last.begin(),
                             percent(share(*last, times)), share(worst.most_instructions, times), others),
      .fix = "Share the work before the barrier among all the waves.",
      .estimate_us = evidence.estimator.gain_us(terms),
  }};
}

Findings long_waits(const Evidence& evidence) {
  const Result& result = evidence.result;
  const Program& program = evidence.program;
  Findings findings;
  for (const WaitRule& rule : kWaitRules) {
    // A load whose data leads to the next cannot come earlier, and nor can the only one of a launch's only round.
    const auto could_be_earlier = [&](InstructionIndex index) {
      const TimingClass& timing = evidence.timing[index];
      return timing.unit == rule.unit && timing.memory.op == MemoryOp::Load && !timing.memory.scratch &&
             timing.memory.fence == Fence::None && !std::ranges::binary_search(result.steering_loads, index) &&
             (evidence.is_repeated(index) || evidence.has_rounds());
    };
    std::vector<WaitEdge> edges = result.waits;
    std::erase_if(edges, [&](const WaitEdge& edge) { return !could_be_earlier(edge.producer); });
    double cycles = 0;
    for (const WaitEdge& edge : edges) cycles += static_cast<double>(edge.cycles);
    const double of_all = share(cycles, result.wave_cycles.total() - result.wave_cycles.of(Cause::Barrier));
    if (of_all < kDominantShare) continue;
    const WaitEdge longest = std::ranges::max(edges, {}, &WaitEdge::cycles);
    Terms terms = evidence.estimator.terms();
    evidence.estimator.remove_cycles(terms, rule.cause, kHiddenByUnrolling * cycles);
    findings.push_back({
        .kind = rule.kind,
        .instructions = {longest.wait, longest.producer},
        .message = fmt::format("Waves spend {} of their time {}, most at {}, for {} at {}.",
                               percent(share(result.wave_cycles.of(rule.cause), result.wave_cycles.total())),
                               describe(rule.cause), program.where(longest.wait),
                               program.instructions[longest.producer].mnemonic, program.where(longest.producer)),
        .fix = rule.fix,
        .what_if = rule.what_if,
        .estimate_us = evidence.estimator.gain_us(terms),
    });
  }
  return findings;
}

}  // namespace cdnasim
