// The limiter is the limit whose lifting would gain most. The account says where the time beyond the bound goes.
#include "sim/analysis/findings/limiter.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/support/ranking.h"

namespace cdnasim {
namespace {

/// From this load on, it is a resource's bandwidth that limits, and not its latency.
constexpr double kSaturated = 0.6;
constexpr double kMostCus = 0.9;
constexpr double kDominantFixedCost = 0.4;

constexpr std::array<std::string_view, kTerms> kTermNames{"",
                                                          "the matrix units",
                                                          "the vector ALUs",
                                                          "the scalar ALUs",
                                                          "LDS bandwidth",
                                                          "L1 bandwidth",
                                                          "the L1s' room for misses",
                                                          "L2 bandwidth",
                                                          "Infinity Cache bandwidth",
                                                          "HBM bandwidth",
                                                          "atomics",
                                                          "fences",
                                                          "workgroup dispatch"};

/// Causes that one change would remove together.
struct Family {
  std::string_view waiting;  ///< Its part of the account.
  std::string_view latency;  ///< The limit, where no resource is saturated.
  std::vector<Cause> causes;
  std::vector<Term> terms;
  std::vector<Unit> units;
};

const std::vector<Family>& families() {
  using enum Cause;
  static const std::vector<Family> kFamilies{
      {"waiting for memory",
       "memory latency",
       {WaitVmem, MemoryQueue, Drain},
       {kMemoryTerms.begin(), kMemoryTerms.end()},
       {}},
      {"waiting for LDS", "LDS latency", {WaitLds}, {}, {}},
      {"on LDS instructions", "LDS instructions", {LdsQueue}, {Term::Lds}, {Unit::Lds}},
      {"on matrix instructions", "", {MfmaBusy}, {Term::Mfma}, {Unit::Mfma}},
      {"on vector instructions", "", {ValuBusy, Arbitration}, {Term::Valu}, {Unit::Valu}},
      {"on scalar instructions and branches",
       "scalar instructions and branches",
       {},
       {Term::Salu},
       {Unit::Salu, Unit::Branch, Unit::Internal}},
      {"waiting for scalar memory", "scalar memory latency", {WaitSmem}, {}, {}},
      {"waiting for code", "instruction fetch", {Fetch}, {}, {}},
      {"starting waves", "the start of waves", {Start}, {Term::Dispatch}, {}},
  };
  return kFamilies;
}

/// The waves' cycles with the family's causes, and those that its instructions take to issue.
double cycles_of(const Evidence& evidence, const Family& family) {
  Cycle cycles = 0;
  for (const Cause cause : family.causes) cycles += evidence.result.wave_cycles.of(cause);
  for (InstructionIndex index = 0; index < evidence.timing.size(); ++index) {
    if (std::ranges::count(family.units, evidence.timing[index].unit) == 0) continue;
    for (const Cause cause : {Cause::Issue, Cause::Interlock, Cause::Branch, Cause::Nop})
      cycles += evidence.result.instructions[index].cycles.of(cause);
  }
  return static_cast<double>(cycles);
}

struct Lift {
  TimePart gain;
  std::string detail;
};

Lift lift_of(const Evidence& evidence, const Family& family) {
  const Estimator& estimator = evidence.estimator;
  Terms terms = estimator.terms();
  for (const Cause cause : family.causes) estimator.remove_cause(terms, cause);
  for (InstructionIndex index = 0; index < evidence.timing.size(); ++index) {
    if (std::ranges::count(family.units, evidence.timing[index].unit) == 0) continue;
    estimator.remove_issue(terms, index, 1);
    estimator.remove_cycles(terms, Cause::Fetch,
                            -static_cast<double>(evidence.result.instructions[index].cycles.of(Cause::Fetch)));
  }
  for (const Term term : family.terms) terms.of(term) = 0;
  const double gain_us = estimator.gain_us(terms);
  if (!family.terms.empty()) {
    const Term busiest = std::ranges::max(family.terms, {}, [&](Term term) { return estimator.terms().of(term); });
    if (const double busy = estimator.terms().of(busiest); busy >= kSaturated || family.latency.empty())
      return {{std::string(kTermNames[static_cast<int>(busiest)]), gain_us},
              fmt::format(
                  ", used to {}{}", percent(busy),
                  busiest <= Term::InFlight && estimator.cus_in_use() < kMostCus ? " on the CUs that have work" : "")};
  }
  return {
      {std::string(family.latency), gain_us},
      fmt::format(": waves spend {} of their time {}",
                  percent(share(cycles_of(evidence, family), evidence.result.wave_cycles.total())), family.waiting)};
}

std::vector<Lift> lifts_of(const Evidence& evidence) {
  const Result& result = evidence.result;
  const Estimator& estimator = evidence.estimator;
  std::vector<Lift> lifts;
  for (const Family& family : families()) lifts.push_back(lift_of(evidence, family));

  const double uneven = uneven_barrier_share(evidence);
  Terms terms = estimator.terms();
  terms.of(Term::Waves) *= 1 - uneven;
  lifts.push_back({{"uneven waves", estimator.gain_us(terms)},
                   fmt::format(": they spend {} of their time at barriers for a busier one", percent(uneven))});
  // A snippet or a single workgroup is a look at a CU, and a recording holds only part of its launch.
  if (result.program->descriptor.present && result.workgroups > 1 && result.grid[0] > 0) {
    terms = terms_when_shared(evidence, estimator.cus_in_use());
    lifts.push_back(
        {{"idle CUs", estimator.gain_us(terms)},
         fmt::format(": the mean CU has no workgroup for {} of the time", percent(1 - estimator.cus_in_use()))});
    // Only fusing kernels lifts it, which is not worth naming beside the kernel's own limits unless it dominates.
    if (const double fixed_us = result.time_us - running_us(result); fixed_us >= kDominantFixedCost * result.time_us)
      lifts.push_back({{"the fixed cost of a launch", fixed_us}, ""});
  }
  rank_by(lifts, [](const Lift& lift) { return lift.gain.time_us; });
  return lifts;
}

std::vector<TimePart> account_of(const Evidence& evidence) {
  const Result& result = evidence.result;
  const Estimator& estimator = evidence.estimator;
  const double in_use = result.workgroups > 1 && result.grid[0] > 0 ? estimator.cus_in_use() : 1;
  Terms whole = estimator.terms();
  Estimator::spread(whole, in_use);
  whole.of(Term::Waves) = whole.of(Term::InFlight) = 0;
  const auto bound = static_cast<Term>(std::ranges::max_element(whole) - whole.begin());
  const double running = running_us(result), beyond = 1 - whole.of(bound), idle = std::min(beyond, 1 - in_use);

  // The rest goes by what the waves did. Time on the bound's own pipe is the bound itself.
  std::vector<TimePart> rest{{"waiting at barriers", static_cast<double>(result.wave_cycles.of(Cause::Barrier))}};
  for (const Family& family : families()) {
    const bool is_bound = bound <= Term::Lds && family.terms == std::vector{bound};
    if (!is_bound) rest.push_back({std::string(family.waiting), cycles_of(evidence, family)});
  }
  double cycles = 0;
  for (const TimePart& part : rest) cycles += part.time_us;
  for (TimePart& part : rest) part.time_us = running * (beyond - idle) * share(part.time_us, cycles);
  rest.push_back({"in idle CUs", running * idle});
  rest.push_back({"to launch and finish", result.time_us - running});
  std::erase_if(rest, [](const TimePart& part) { return part.time_us <= 0; });
  rank_by(rest, &TimePart::time_us);
  rest.insert(rest.begin(), {std::string(kTermNames[static_cast<int>(bound)]), running * whole.of(bound)});
  return rest;
}

}  // namespace

void add_limiter(const Evidence& evidence, Result& result) {
  if (result.wave_cycles.total() == 0) {
    result.limiter = "Nothing ran.";
    return;
  }
  const std::vector<Lift> lifts = lifts_of(evidence);
  for (const Lift& lift : lifts) {
    if (lift.gain.time_us > result.noise * result.time_us) result.lifts.push_back(lift.gain);
  }
  result.account = account_of(evidence);
  const auto& [gain, detail] = lifts.front();
  result.limiter = fmt::format("Limited by {}{}. Lifting that would gain about {}.", gain.name, detail,
                               percent(share(gain.time_us, result.time_us)));
}

}  // namespace cdnasim
