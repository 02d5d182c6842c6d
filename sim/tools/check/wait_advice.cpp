#include "sim/tools/check/wait_advice.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/analysis/hazards/instruction_facts.h"
#include "sim/analysis/time_change.h"
#include "sim/analysis/wording.h"
#include "sim/run/execution.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"
#include "sim/tools/check/order/wave_history.h"
#include "sim/tools/check/wait_edit.h"

namespace cdnasim::check {
namespace {

/// Each price is a run of its own, so their number shrinks as the workgroup grows.
constexpr std::int64_t kMostPriced = 8;
constexpr std::int64_t kInstructionBudget = 2'000'000;

Counter counter_of(const WaitUse& wait) { return wait.counter == name_of(Counter::Vm) ? Counter::Vm : Counter::Lgkm; }

Cycle stall_of(const Result& result, const WaitUse& wait) {
  const CauseCycles& cycles = result.instructions[wait.instruction].cycles;
  return cycles.of(Cause::WaitVmem) + cycles.of(Cause::WaitLds) + cycles.of(Cause::WaitSmem);
}

Job loosened(Job job, const WaitUse& wait) {
  auto program = std::make_shared<Program>(*job.program);
  for (Modifier& modifier : program->instructions[wait.instruction].modifiers) {
    if (modifier.name == wait.counter) modifier.value = wait.loosest.value_or(largest_count(counter_of(wait)));
  }
  job.program = std::move(program);
  return job;
}

Finding finding_of(const Program& program, const WaitUse& wait, const Result& now, const Result& then) {
  const Cycle gain = std::max<Cycle>(now.cycles - then.cycles, 0);
  const double gain_us = now.time_us - then.time_us;
  const std::string at = fmt::format("{}({}) at {}", wait.counter, wait.count, line_of(program, wait.instruction));
  const std::string verdict =
      wait.loosest ? fmt::format("is stricter than needed: {}({}) is enough", wait.counter, *wait.loosest)
                   : "is not needed";
  return {.kind = "strict_wait",
          .severity = Severity::Advice,
          .instructions = {wait.instruction},
          .message = fmt::format("{} {} on the paths that were run. A workgroup alone on the GPU would gain {}: "
                                 "{} of its {} cycles.",
                                 at, verdict, microseconds(gain_us), with_commas(gain), with_commas(now.cycles)),
          .fix = wait.loosest ? fmt::format("Change {} to {}({}).", at, wait.counter, *wait.loosest)
                              : fmt::format("Remove {}.", at),
          .cost = gain,
          .cost_us = gain_us,
          .edit = recounted(program, wait.instruction, wait.counter, wait.loosest)};
}

}  // namespace

std::vector<Finding> advise_on_waits(const Job& job, DeviceMemory& memory, const std::vector<WaitUse>& waits,
                                     const CheckOptions& options) {
  std::vector<WaitUse> strict = waits;
  std::erase_if(strict, [](const WaitUse& wait) { return wait.loosest == wait.count; });
  if (strict.empty()) return {};

  const RunOptions run{.save = false,
                       .engine = {.threads = 1, .max_instructions = options.max_instructions, .first_workgroups = 1}};
  const Result now = simulate(job, run, {.memory = &memory});
  std::erase_if(strict, [&](const WaitUse& wait) { return stall_of(now, wait) == 0; });
  rank_by(strict, [&](const WaitUse& wait) { return stall_of(now, wait); });
  const std::int64_t affordable = kInstructionBudget / (now.wave_instructions + 1);
  strict.resize(std::min(std::ssize(strict), std::clamp<std::int64_t>(affordable, 1, kMostPriced)));

  std::vector<Finding> findings;
  for (const WaitUse& wait : strict) {
    const Result then = simulate(loosened(job, wait), run, {.memory = &memory});
    if (time_change(now, then).verdict == TimeVerdict::Faster)
      findings.push_back(finding_of(*job.program, wait, now, then));
  }
  rank_by(findings, &Finding::cost_us);
  return findings;
}

}  // namespace cdnasim::check
