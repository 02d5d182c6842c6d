// Layout advice for a kernel: executes every workgroup to collect its LDS accesses, and times the launch as it is and
// with them moved.
#include <algorithm>

#include <fmt/core.h>

#include "sim/analysis/wording.h"
#include "sim/run/execution.h"
#include "sim/run/tapped_source.h"
#include "sim/tools/layout/advice.h"
#include "sim/tools/layout/lds_collector.h"
#include "sim/tools/layout/remap.h"

namespace cdnasim {
namespace {

constexpr std::size_t kAlternativesTimed = 1;

/// One GPU's runs of the kernel.
class KernelRuns {
 public:
  KernelRuns(const Job& job, const LayoutOptions& options) : job_(job), run_{.save = false, .engine = options.engine} {
    run_.engine.record = {};
    for (const Instruction& instruction : job.program->instructions) {
      const TimingClass& timing = timing_.emplace_back(timing_class(instruction, job.program->target));
      reaches_lds_.push_back(has_lds_lanes(instruction, timing) || timing.memory.to_lds);
    }
  }

  LdsCollector::Collected collect() {
    std::optional<LdsCollector> collector;
    const Tap tap = [&](int xcd, InstructionIndex index, const Effects& effects) {
      if (timing_[index].memory.to_lds || reaches_banks(timing_[index], effects)) collector->add(xcd, index, effects);
    };
    const auto wrap = [&](WaveSource& source) {
      collector.emplace(*job_.machine, *job_.program, timing_);
      resources_ = source.dispatch().resources;
      return tapped(source, reaches_lds_, tap, 0);
    };
    const bool plain = std::ranges::any_of(timing_, [](const TimingClass& one) { return one.memory.to_lds; });
    run_untimed(job_, run_, {.wrap_source = wrap, .plain_effects = plain});
    return collector.value().finish();
  }

  const WorkgroupResources& resources() const { return resources_; }

  /// The launch as it is. Those with a proposal are then sampled only if this was.
  Result time_present() {
    Result result = simulate(job_, run_);
    run_.engine.allow_sampling = result.sampled;
    return result;
  }

  Result time_with(const LayoutProposal& proposal, int extra_lds) const {
    return simulate(with_layout(job_, {{proposal}, extra_lds}), run_);
  }

 private:
  const Job& job_;
  RunOptions run_;
  std::vector<TimingClass> timing_;
  std::vector<bool> reaches_lds_;  ///< The instructions that may.
  WorkgroupResources resources_;
};

void add_permutes(std::int64_t conflicts, std::size_t gpu, LayoutAdvice& advice) {
  if (conflicts == 0) return;
  advice.conflict_cycles += conflicts;
  advice.lost_cycles_left += conflicts;
  advice.gpus[gpu].conflict_cycles += conflicts;
  advice.assumptions.push_back(
      fmt::format("{} come from permutes, which no layout changes.", counted(conflicts, "conflict cycle")));
  for (LayoutProposal& proposal : advice.proposals) {
    if (proposal.range.size() < advice.lds_bytes) continue;
    proposal.conflict_cycles += conflicts;
    proposal.conflict_cycles_now += conflicts;
    proposal.gpus[gpu].conflict_cycles += conflicts;
  }
}

int extra_lds(const LayoutAdvice& advice, const LayoutProposal& proposal) {
  return static_cast<int>(proposal.lds_bytes - advice.lds_bytes);
}

void add_occupancy(const KernelRuns& runs, const Machine& machine, std::size_t gpu, LayoutAdvice& advice) {
  const auto waves_with = [&](int extra) {
    WorkgroupResources resources = runs.resources();
    resources.lds_bytes += extra;
    return occupancy(machine, resources).waves_per_simd;
  };
  advice.gpus[gpu].waves_per_simd = waves_with(0);
  for (LayoutProposal& proposal : advice.proposals)
    proposal.gpus[gpu].waves_per_simd = waves_with(extra_lds(advice, proposal));
}

void add_times(KernelRuns& runs, std::size_t gpu, LayoutAdvice& advice) {
  const Result present = runs.time_present();
  advice.gpus[gpu].time = launch_time(present);
  std::size_t alternatives = 0;
  for (LayoutProposal& proposal : advice.proposals) {
    LayoutProposal::OnGpu& figures = proposal.gpus[gpu];
    if (figures.waves_per_simd == 0) continue;
    if (proposal.map.is_identity()) {
      figures.time = launch_time(present);
    } else if (proposal.chosen || (!advice.repeats_chosen(proposal) && alternatives++ < kAlternativesTimed)) {
      figures.time = launch_time(runs.time_with(proposal, extra_lds(advice, proposal)));
    }
    if (figures.time) figures.cycles_saved = present.cycles - figures.time->cycles;
  }
}

/// Whether `b` is faster than `a` on some GPU, and slower on none.
bool beats(const LayoutProposal& b, const LayoutProposal& a) {
  bool faster = false;
  for (std::size_t gpu = 0; gpu < a.gpus.size(); ++gpu) {
    const auto &before = a.gpus[gpu].time, &after = b.gpus[gpu].time;
    if (before.has_value() != after.has_value()) return false;
    const TimeVerdict verdict = before && after ? time_change(*before, *after).verdict : TimeVerdict::Same;
    if (verdict == TimeVerdict::Slower) return false;
    faster |= verdict == TimeVerdict::Faster;
  }
  return faster;
}

/// The search counts lost cycles, and cannot see that more LDS may cost waves. The later arrays' formulas rest on an
/// array's size, so only the last array may change that.
void prefer_the_faster(LayoutAdvice& advice) {
  for (LayoutProposal& chosen : advice.proposals) {
    for (LayoutProposal& other : advice.proposals) {
      const bool fits =
          other.range == chosen.range && (other.lds_bytes == chosen.lds_bytes || other.range.end == advice.lds_bytes);
      if (!chosen.chosen || other.chosen || !fits || !beats(other, chosen)) continue;
      advice.lost_cycles_left +=
          other.conflict_cycles + other.unaligned_cycles - chosen.conflict_cycles - chosen.unaligned_cycles;
      std::swap(chosen, other);
      std::swap(chosen.chosen, other.chosen);
    }
  }
}

}  // namespace

LayoutAdvice advise_layout(const std::vector<Job>& jobs, const LayoutOptions& options) {
  std::vector<Machine> machines;
  std::vector<KernelRuns> runs;
  std::vector<LdsUse> uses;
  std::vector<std::int64_t> permute_conflicts;
  int lds_bytes = 0;
  int sites = 0;
  bool thinned = false;
  for (const Job& job : jobs) {
    LdsCollector::Collected collected = runs.emplace_back(job, options).collect();
    for (LdsUse& use : collected.uses) {
      use.site += sites;
      use.gpu = static_cast<int>(machines.size());
      uses.push_back(use);
    }
    permute_conflicts.push_back(collected.permute_conflicts);
    thinned |= collected.thinned;
    machines.push_back(*job.machine);
    sites += static_cast<int>(job.program->instructions.size());
    lds_bytes = std::max(lds_bytes, runs.back().resources().lds_bytes);
  }
  LayoutAdvice advice = propose_layouts(machines, uses, lds_bytes, options);
  for (std::size_t gpu = 0; gpu < jobs.size(); ++gpu) {
    const Job& job = jobs[gpu];
    add_permutes(permute_conflicts[gpu], gpu, advice);
    add_occupancy(runs[gpu], *job.machine, gpu, advice);
    if (job.program->target != job.machine->target) {
      advice.assumptions.push_back(
          fmt::format("{} is given the accesses of the {} code.", job.machine->name, name_of(job.program->target)));
    } else if (options.predict_gain) {
      add_times(runs[gpu], gpu, advice);
    }
  }
  prefer_the_faster(advice);
  if (thinned) {
    advice.assumptions.emplace_back(
        "The kernel makes too many different accesses to keep. What it loses now is counted over all of them, and what "
        "a proposal leaves is estimated from a sample.");
  }
  if (options.predict_gain && advice.conflict_cycles + advice.unaligned_cycles > advice.lost_cycles_left) {
    advice.assumptions.emplace_back("The times leave out the instructions that compute the new addresses.");
  }
  return advice;
}

}  // namespace cdnasim
