// How well the workgroups fill the GPU.
#include <algorithm>
#include <cmath>
#include <queue>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/analysis/findings/rules.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr double kIdleShare = 0.1;
constexpr double kUnevenLength = 1.3;  // The longest workgroup's instructions over the mean.

using Spans = std::vector<WorkgroupSpan>;

/// Leaves out those that exit at once.
Spans working_spans(const Result& result) {
  constexpr std::int64_t kMostToExit = 100, kShorterBy = 8;
  Spans spans = result.workgroup_spans;
  if (spans.empty()) return spans;
  const std::int64_t longest = std::ranges::max(spans, {}, &WorkgroupSpan::instructions).instructions;
  const std::int64_t exits_within = std::min(kMostToExit * result.resources.waves, longest / kShorterBy);
  std::erase_if(spans, [&](const WorkgroupSpan& span) { return span.instructions < exits_within; });
  return spans;
}

std::uint64_t working_workgroups(const Result& result) {
  return result.workgroups - result.workgroup_spans.size() + working_spans(result).size();
}

/// The share of the waves' time in loops, whose iterations could be shared among more waves.
double repeated_share(const Evidence& evidence) {
  Cycle cycles = 0;
  for (InstructionIndex index = 0; index < evidence.timing.size(); ++index) {
    if (evidence.is_repeated(index)) cycles += evidence.result.instructions[index].cycles.total();
  }
  return share(cycles, evidence.result.wave_cycles.total());
}

bool are_uneven(const Spans& spans) {
  double all = 0, longest = 0;
  for (const WorkgroupSpan& span : spans) {
    all += static_cast<double>(span.instructions);
    longest = std::max(longest, static_cast<double>(span.instructions));
  }
  return longest * static_cast<double>(spans.size()) > kUnevenLength * all;
}

/// When the last would end if they started in this order, each taking as long as it did.
double end_of(const Evidence& evidence, const Spans& spans) {
  const Result& result = evidence.result;
  using Slots = std::priority_queue<Cycle, std::vector<Cycle>, std::greater<>>;
  const std::vector<Cycle> empty(static_cast<std::size_t>(result.cus_per_xcd) * result.occupancy.workgroups_per_cu);
  std::vector<Slots> xcds(result.xcds, Slots(empty.begin(), empty.end()));
  Cycle last = 0;
  for (std::size_t started = 0; const WorkgroupSpan& span : spans) {
    Slots& slots = xcds[started++ % xcds.size()];
    const Cycle end = slots.top() + span.end - span.begin;
    slots.pop();
    slots.push(end);
    last = std::max(last, end);
  }
  return static_cast<double>(last);
}

double gain_of_spreading(const Evidence& evidence, double factor) {
  Terms terms = evidence.estimator.terms();
  Estimator::spread(terms, factor);
  return evidence.estimator.gain_us(terms);
}

/// More waves overlap one another's waits, and share the same pipes. They do not shorten the launch's tail.
double gain_of_more_waves(const Evidence& evidence, double times) {
  Terms terms = evidence.estimator.terms();
  terms.of(Term::Waves) /= times;
  return evidence.estimator.gain_us(terms) * evidence.estimator.cus_in_use();
}

}  // namespace

Findings idle_cus(const Evidence& evidence) {
  const Result& result = evidence.result;
  if (result.workgroups <= 1) return {};  // One workgroup is a look at a CU, not a launch to tune.
  const std::uint64_t cus = evidence.machine.cus(), working = working_workgroups(result);
  const std::uint64_t rounds = divide_up(working, cus), idle = rounds * cus - working;
  if (share(idle, rounds * cus) < kIdleShare) return {};

  // A wave that has no loop to share out takes as long wherever it runs.
  const Terms& now = evidence.estimator.terms();
  Terms terms = now;
  Estimator::spread(terms, share(working, rounds * cus));
  terms.of(Term::Waves) = std::lerp(now.of(Term::Waves), terms.of(Term::Waves), repeated_share(evidence));
  const std::string which =
      working == result.workgroups
          ? counted(working, "workgroup")
          : fmt::format("Of {}, {} exit at once. The other {}", counted(result.workgroups, "workgroup"),
                        with_commas(result.workgroups - working), with_commas(working));
  return {{
      .kind = "idle_cus",
      .message = rounds == 1 ? fmt::format("{} leave {} of the {} CUs idle.", which, idle, cus)
                             : fmt::format("{} divide unevenly among {} CUs: {} of them get {}, and the others {}.",
                                           which, cus, idle, rounds - 1, rounds),
      .fix = fmt::format("Choose a tile or a split that gives a multiple of {} workgroups, or many more.", cus),
      .estimate_us = evidence.estimator.gain_us(terms),
  }};
}

Findings uneven_workgroups(const Evidence& evidence) {
  constexpr double kOrderIsEnough = 0.6;
  const Result& result = evidence.result;
  const Spans& spans = result.workgroup_spans;
  if (spans.size() < result.workgroups || result.occupancy.workgroups_per_cu == 0 || !are_uneven(spans)) return {};
  const Spans working = working_spans(result);
  Spans longest_first = spans;
  std::ranges::sort(longest_first, {},
                    [](const WorkgroupSpan& span) { return std::pair(-span.instructions, span.workgroup); });
  const double now = end_of(evidence, spans);
  const double by_order =
      evidence.machine.mend.changes_order() ? 0 : gain_of_spreading(evidence, end_of(evidence, longest_first) / now);

  double busy = 0;
  for (const WorkgroupSpan& span : working) busy += static_cast<double>(span.end - span.begin);
  const auto slots = std::min<std::size_t>(
      working.size(), static_cast<std::size_t>(evidence.machine.cus()) * result.occupancy.workgroups_per_cu);
  const double by_splitting =
      are_uneven(working) ? gain_of_spreading(evidence, busy / static_cast<double>(slots) / now) : 0;
  const bool reorders = by_order >= kOrderIsEnough * by_splitting;
  const auto [shortest, longest] = std::ranges::minmax(spans, {}, &WorkgroupSpan::instructions);
  return {{
      .kind = "load_imbalance",
      .message =
          fmt::format("Workgroups run from {} to {} instructions, and {}. The mean CU is idle for {} of the launch.",
                      with_commas(shortest.instructions), with_commas(longest.instructions),
                      reorders ? "long ones start late or share an XCD"
                               : fmt::format("the longest, number {}, takes {} of the launch", longest.workgroup,
                                             percent(share(longest.end - longest.begin, result.cycles))),
                      percent(1 - evidence.estimator.cus_in_use())),
      .fix = reorders ? "Start the longest workgroups first: give them the lowest ids, with x counting fastest."
                      : "Split the long workgroups, so that all have about as much work.",
      .what_if = reorders ? "longest-first" : "",
      .estimate_us = reorders ? by_order : by_splitting,
  }};
}

Findings low_occupancy(const Evidence& evidence) {
  constexpr double kMostVgprsCut = 0.25, kMatrixBound = 0.5;
  const Result& result = evidence.result;
  const Occupancy& occupancy = result.occupancy;
  const double achieved = achieved_waves_per_simd(result);
  const std::string holds = fmt::format("A SIMD holds {:.1f} waves on average", achieved);
  const double matrix = evidence.estimator.terms().of(Term::Mfma);
  if (!evidence.has_rounds()) {
    // Splitting a matrix product further costs reuse, and fewer workgroups than CUs are another finding.
    const double room =
        std::min(share(occupancy.waves_per_simd, achieved), 1 / std::max(1 - repeated_share(evidence), 0.01));
    if (matrix > 0 || room < 2 || working_workgroups(result) < static_cast<std::uint64_t>(evidence.machine.cus()) ||
        are_uneven(result.workgroup_spans))
      return {};
    return {{
        .kind = "occupancy",
        .message =
            fmt::format("{} and could hold {}, but the grid has no more. So there is little to run during a wait.",
                        holds, occupancy.waves_per_simd),
        .fix = fmt::format("Share the work among {} workgroups or more.",
                           with_commas(std::int64_t{evidence.machine.cus()} * occupancy.workgroups_per_cu)),
        .estimate_us = gain_of_more_waves(evidence, room),
    }};
  }
  // A deep cut in registers ends in spills.
  const WorkgroupResources allowed = fitting_one_more(evidence.machine, result.resources);
  if (occupancy.next_step.empty() || matrix >= kMatrixBound ||
      allowed.vgprs < (1 - kMostVgprsCut) * result.resources.vgprs)
    return {};
  const int workgroups = cdnasim::occupancy(evidence.machine, allowed).workgroups_per_cu;
  return {{
      .kind = "occupancy",
      .message =
          fmt::format("{}, and at most {} of its {} slots, limited by {}. So there is less to run during a wait.",
                      holds, occupancy.waves_per_simd, evidence.machine.cu.wave_slots, limits_text(occupancy.limits)),
      .fix = fmt::format("Next step: {}.", occupancy.next_step),
      .what_if = "more-occupancy",
      .estimate_us = gain_of_more_waves(evidence, share(workgroups, occupancy.workgroups_per_cu)),
  }};
}

Findings small_workgroups(const Evidence& evidence) {
  constexpr double kDispatchBound = 0.6, kMerged = 4;
  Terms terms = evidence.estimator.terms();
  if (terms.of(Term::Dispatch) < kDispatchBound || !evidence.has_rounds()) return {};
  terms.of(Term::Dispatch) /= kMerged;
  // The waves would have lived as long, but in slots that now stand empty.
  terms.of(Term::Waves) *= share(achieved_waves_per_simd(evidence.result), evidence.result.occupancy.waves_per_simd);
  return {{
      .kind = "small_workgroups",
      .message = fmt::format("{} end about as fast as the GPU can start them.",
                             counted(evidence.result.workgroups, "workgroup")),
      .fix = fmt::format("Use a quarter as many workgroups, each with {}.", evidence.result.resources.waves <= 2
                                                                                ? "four times the threads"
                                                                                : "four times the work for a thread"),
      .estimate_us = evidence.estimator.gain_us(terms),
  }};
}

}  // namespace cdnasim
