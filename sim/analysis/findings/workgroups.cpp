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

/// What a workgroup does only once is done by more of them. Its atomics and fences come at the end, and hide nothing.
double cost_of_splitting(const Evidence& evidence, double times) {
  std::array<double, 2> once{}, all{};
  for (InstructionIndex index = 0; index < evidence.timing.size(); ++index) {
    const MemoryShape& shape = evidence.timing[index].memory;
    if (shape.op != MemoryOp::Atomic && shape.fence == Fence::None) continue;
    const std::size_t kind = shape.op == MemoryOp::Atomic ? 0 : 1;
    const auto executions = static_cast<double>(evidence.result.instructions[index].executions);
    all[kind] += executions;
    if (!evidence.is_repeated(index)) once[kind] += executions;
  }
  const Terms& terms = evidence.estimator.terms();
  const double repeated_now =
      terms.of(Term::Atomics) * share(once[0], all[0]) + terms.of(Term::Fences) * share(once[1], all[1]);
  return (times - 1) * repeated_now * running_us(evidence.result);
}

/// Of sharing the loops' iterations among `times` as many waves.
double gain_of_splitting(const Evidence& evidence, double times) {
  Terms terms = evidence.estimator.terms();
  terms.of(Term::Waves) *= std::lerp(1.0, 1 / times, repeated_share(evidence));
  for (InstructionIndex index = 0; index < evidence.timing.size(); ++index) {
    if (!evidence.is_repeated(index)) evidence.estimator.remove_pipe_time(terms, index, 1 - times);
  }
  return evidence.estimator.gain_us(terms) * evidence.estimator.cus_in_use() - cost_of_splitting(evidence, times);
}

/// Splitting a matrix product further costs reuse, and a loop without loads is likely a recurrence.
Findings small_grid(const Evidence& evidence) {
  constexpr double kWorthDoubling = 1.1;
  const Result& result = evidence.result;
  bool streams = false;
  for (InstructionIndex index = 0; index < evidence.timing.size(); ++index)
    streams |= evidence.timing[index].kind == TimingKind::Vmem && evidence.is_repeated(index);
  const std::uint64_t working = evidence.working_workgroups(), cus = evidence.machine.cus();
  if (!streams || evidence.estimator.terms().of(Term::Mfma) > 0 || working < cus || are_uneven(evidence.working_spans))
    return {};
  int times = 1;
  double gain_us = 0;
  for (; 2 * working * times <= cus * result.occupancy.workgroups_per_cu; times *= 2) {
    const double more = gain_of_splitting(evidence, 2 * times);
    if (more <= kWorthDoubling * gain_us) break;
    gain_us = more;
  }
  if (times == 1) return {};
  return {{
      .kind = "occupancy",
      .message = fmt::format("A SIMD holds {:.1f} waves on average and could hold {}, but the grid has no more. So "
                             "there is little to run during a wait.",
                             achieved_waves_per_simd(result), result.occupancy.waves_per_simd),
      .fix = fmt::format("Share the work among {}.", counted(static_cast<std::int64_t>(working * times), "workgroup")),
      .estimate_us = gain_us,
  }};
}

}  // namespace

Terms terms_when_shared(const Evidence& evidence, double factor) {
  const Terms& now = evidence.estimator.terms();
  Terms terms = now;
  Estimator::spread(terms, factor);
  terms.of(Term::Waves) = std::lerp(now.of(Term::Waves), terms.of(Term::Waves), repeated_share(evidence));
  return terms;
}

Findings idle_cus(const Evidence& evidence) {
  const Result& result = evidence.result;
  if (result.workgroups <= 1) return {};  // One workgroup is a look at a CU, not a launch to tune.
  const std::uint64_t cus = evidence.machine.cus(), working = evidence.working_workgroups();
  const std::uint64_t rounds = divide_up(working, cus), idle = rounds * cus - working;
  if (share(idle, rounds * cus) < kIdleShare) return {};

  const double factor = share(working, rounds * cus);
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
      .estimate_us = std::max(0.0, evidence.estimator.gain_us(terms_when_shared(evidence, factor)) -
                                       cost_of_splitting(evidence, 1 / factor)),
  }};
}

Findings uneven_workgroups(const Evidence& evidence) {
  constexpr double kOrderIsEnough = 0.6;
  const Result& result = evidence.result;
  const Spans& spans = result.workgroup_spans;
  if (spans.size() < result.workgroups || result.occupancy.workgroups_per_cu == 0 || !are_uneven(spans)) return {};
  const Spans& working = evidence.working_spans;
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
  if (!evidence.has_rounds()) return small_grid(evidence);
  Terms terms = evidence.estimator.terms();
  // A deep cut in registers ends in spills.
  const WorkgroupResources allowed = fitting_one_more(evidence.machine, result.resources);
  if (occupancy.next_step.empty() || terms.of(Term::Mfma) >= kMatrixBound ||
      allowed.vgprs < (1 - kMostVgprsCut) * result.resources.vgprs)
    return {};
  // More waves overlap one another's waits, and share the same pipes. They do not shorten the launch's tail.
  terms.of(Term::Waves) *=
      share(occupancy.workgroups_per_cu, cdnasim::occupancy(evidence.machine, allowed).workgroups_per_cu);
  return {{
      .kind = "occupancy",
      .message = fmt::format("A SIMD holds {:.1f} waves on average, and at most {} of its {} slots, limited by {}. So "
                             "there is less to run during a wait.",
                             achieved_waves_per_simd(result), occupancy.waves_per_simd, evidence.machine.cu.wave_slots,
                             limits_text(occupancy.limits)),
      .fix = fmt::format("Next step: {}.", occupancy.next_step),
      .what_if = "more-occupancy",
      .estimate_us = evidence.estimator.gain_us(terms) * evidence.estimator.cus_in_use(),
  }};
}

Findings small_workgroups(const Evidence& evidence) {
  constexpr double kKept = 0.25;
  const Result& result = evidence.result;
  Terms terms = evidence.estimator.terms();
  if (terms.of(Term::Dispatch) < kDispatchBound) return {};
  const double working = share(evidence.working_workgroups(), result.workgroups);
  const bool most_exit = working < 0.5;
  terms.of(Term::Dispatch) *= most_exit ? working : kKept;
  const char* each = result.resources.waves <= 2 ? "four times the threads" : "four times the work for a thread";
  return {{
      .kind = "small_workgroups",
      .message = fmt::format(
          "{} end about as fast as the GPU can start them{}.", counted(result.workgroups, "workgroup"),
          most_exit
              ? fmt::format(", and {} exit at once", with_commas(result.workgroups - evidence.working_workgroups()))
              : ""),
      .fix = most_exit ? "Launch only the workgroups that have work."
                       : fmt::format("Use a quarter as many workgroups, each with {}.", each),
      .estimate_us = evidence.estimator.gain_us(terms),
  }};
}

}  // namespace cdnasim
