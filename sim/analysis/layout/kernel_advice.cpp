// Layout advice for a kernel: runs it to collect its LDS accesses, and again with them moved to time a proposal.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/core.h>

#include "model/lds_banks.h"
#include "sim/analysis/layout/advice.h"
#include "sim/analysis/layout/tapped_source.h"
#include "sim/analysis/wording.h"
#include "sim/isa/timing_class.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

// A launch is cut down to this many wave instructions, if it has several times as many.
constexpr std::int64_t kInstructionBudget = 250'000;
constexpr std::uint64_t kWholeLaunchFactor = 4;

constexpr std::size_t kMaxDistinctAccesses = 250'000;
constexpr std::size_t kAlternativesTimed = 1;

/// One GPU's runs of the kernel. A large launch is cut down to a share of one XCD.
class KernelRuns {
 public:
  KernelRuns(const Job& job, const LayoutOptions& options) : job_(job), program_(*job.program), options_(options) {
    for (const Instruction& instruction : program_.instructions)
      timing_.push_back(timing_class(instruction, program_.target));
    const Dimensions& grid = job.launch.grid;
    workgroups_ = simulated_ = std::uint64_t{grid[0]} * grid[1] * grid[2];
    if (!options.whole_launch && workgroups_ > 1) cut_down();
  }

  /// Adds the kernel's accesses to `uses`, under sites from `first_site`.
  void collect(int gpu, int first_site, std::vector<LdsUse>& uses) {
    const std::size_t before = uses.size();
    std::unordered_map<std::string, std::size_t> position;
    const auto restart = [&] {
      uses.resize(before);
      position.clear();
      fixed_conflicts_ = 0;
    };
    const Tap tap = [&](InstructionIndex index, const Effects& effects) {
      std::optional<LdsUse> use = use_of(index, effects);
      if (!use) return;
      std::string key(reinterpret_cast<const char*>(use->access.addresses.data()),
                      use->opcode.addresses * sizeof(Lanes));
      key += fmt::format("{} {}", index, use->access.active);
      const auto [entry, added] = position.try_emplace(std::move(key), uses.size());
      if (added) {
        if (position.size() > kMaxDistinctAccesses)
          refuse(index, fmt::format("the kernel makes more than {} different LDS accesses; use a smaller launch",
                                    with_commas(kMaxDistinctAccesses)));
        use->site = first_site + static_cast<int>(index);
        use->gpu = gpu;
        use->count = 0;
        uses.push_back(*use);
      }
      uses[entry->second].count += 1;
    };
    baseline_ = run(tap, 0, 1, restart);
    for (LdsUse& use : std::span(uses).subspan(before)) use.count *= share(workgroups_, simulated_);
  }

  const WorkgroupResources& resources() const { return baseline_.resources; }
  Cycle cycles() const { return scaled(baseline_.cycles); }

  /// Of the permutes, which no layout changes.
  std::int64_t fixed_conflicts() const { return std::llround(fixed_conflicts_ * share(workgroups_, simulated_)); }

  Cycle cycles_saved(const LayoutProposal& proposal, int extra_lds) const {
    const Tap tap = [&](InstructionIndex index, Effects& effects) {
      if (!reaches_banks(index, effects) ||
          !addresses_memory(program_.instructions[index].mnemonic, timing_[index].lds))
        return;
      effects.lds = in_range(effects.lds, timing_[index].lds);
      for (Lanes& addresses : std::span(effects.lds.addresses).first(timing_[index].lds.addresses)) {
        for (std::uint32_t& address : addresses) address = proposal(address);
      }
    };
    return cycles() - scaled(run(tap, extra_lds, options_.engine.threads, [] {}).cycles);
  }

  std::optional<std::string> assumption() const {
    if (simulated_ == workgroups_) return std::nullopt;
    return fmt::format(
        "On {}, figures are scaled from the first {} of {}, run on {} with the memory to themselves (--full runs all).",
        job_.machine->name, with_commas(simulated_), counted(workgroups_, "workgroup"),
        counted(job_.machine->cus(), "CU"));
  }

 private:
  void cut_down() {
    simulated_ = 1;
    const Result first = run([](InstructionIndex, Effects&) {}, 0, 1, [] {});
    const std::uint64_t affordable = std::max<std::int64_t>(1, kInstructionBudget / first.wave_instructions);
    simulated_ = workgroups_;
    if (workgroups_ <= kWholeLaunchFactor * affordable) return;

    // Fewer CUs, each as full as in the whole launch.
    Machine part = *job_.machine;
    const std::uint64_t each = divide_up<std::uint64_t>(workgroups_, part.cus());
    const std::uint64_t most_cus = std::min<std::uint64_t>(part.device.cus_per_xcd, workgroups_ / each);
    const std::uint64_t cus = std::clamp<std::uint64_t>(affordable / each, 1, most_cus);
    simulated_ = cus * std::min(each, std::max<std::uint64_t>(affordable, first.occupancy.workgroups_per_cu));
    time_scale_ = share(cus * each, simulated_);
    part.device.xcds = 1;
    part.device.cus_per_xcd = static_cast<int>(cus);
    part.device.shader_engines = std::min(part.device.shader_engines, part.device.cus_per_xcd);
    job_.machine = std::make_shared<const Machine>(std::move(part));
  }

  Result run(const Tap& tap, int extra_lds, int threads, const std::function<void()>& on_start) const {
    RunOptions options{.save = false, .engine = options_.engine};
    options.engine.threads = threads;
    options.engine.allow_sampling = false;
    options.engine.first_workgroups = simulated_;
    options.engine.record = {};
    options.wrap_source = [&](WaveSource& source) {
      on_start();
      return tapped(source, tap, extra_lds);
    };
    return simulate(job_, options);
  }

  Cycle scaled(Cycle cycles) const { return std::llround(cycles * time_scale_); }

  bool reaches_banks(InstructionIndex index, const Effects& effects) const {
    return timing_[index].unit == Unit::Lds || effects.flat_reached_lds;
  }

  /// With the lanes that are inactive or out of range made inactive, and their addresses cleared.
  static LdsAccess in_range(const LdsAccess& access, const LdsOpcode& opcode) {
    LdsAccess kept{};
    for (int lane = 0; lane < kLanes; ++lane) {
      const bool inside = access.addresses[0][lane] < access.limit &&
                          (opcode.addresses < 2 || access.addresses[1][lane] < access.limit);
      if ((access.active >> lane & 1) == 0 || !inside) continue;
      kept.active |= LaneMask{1} << lane;
      for (int which = 0; which < opcode.addresses; ++which)
        kept.addresses[which][lane] = access.addresses[which][lane];
    }
    return kept;
  }

  std::optional<LdsUse> use_of(InstructionIndex index, const Effects& effects) {
    const TimingClass& timing = timing_[index];
    const bool loads_into_lds = timing.unit == Unit::Vmem && timing.memory.to_lds;
    if (!loads_into_lds && (!reaches_banks(index, effects) || timing.lds.addresses == 0)) return std::nullopt;
    if (effects.addresses_unknown) refuse(index, "its addresses are unknown; give its registers with --register");
    const std::string& mnemonic = program_.instructions[index].mnemonic;
    if (!loads_into_lds && !addresses_memory(mnemonic, timing.lds)) {
      fixed_conflicts_ += lds_cost(*job_.machine, timing.lds, effects.lds).conflict_cycles;
      return std::nullopt;
    }
    LdsUse use{.opcode = timing.lds, .slab = loads_into_lds || contains(mnemonic, "addtid")};
    if (loads_into_lds) use.opcode = {.bytes = std::max<std::uint8_t>(timing.memory.bytes, 4)};
    use.access = in_range(effects.lds, use.opcode);
    return use.access.active != 0 ? std::optional(use) : std::nullopt;
  }

  [[noreturn]] void refuse(InstructionIndex index, const std::string& cause) const {
    throw InputError(fmt::format("{}: {}: {}", program_.where(index), program_.instructions[index].mnemonic, cause));
  }

  Job job_;
  const Program& program_;
  const LayoutOptions& options_;
  std::vector<TimingClass> timing_;
  std::uint64_t workgroups_ = 0;
  std::uint64_t simulated_ = 0;
  double time_scale_ = 1;
  Result baseline_;
  std::int64_t fixed_conflicts_ = 0;
};

void add_kernel_figures(const KernelRuns& runs, const Job& job, std::size_t gpu, const LayoutOptions& options,
                        LayoutAdvice& advice) {
  const std::int64_t fixed = runs.fixed_conflicts();
  advice.conflict_cycles += fixed;
  advice.lost_cycles_left += fixed;
  advice.gpus[gpu].conflict_cycles += fixed;
  if (fixed > 0) {
    advice.assumptions.push_back(
        fmt::format("{} come from permutes, which no layout changes.", counted(fixed, "conflict cycle")));
  }
  const bool native = job.program->target == job.machine->target;
  if (!native) {
    advice.assumptions.push_back(
        fmt::format("{} is given the accesses of the {} code.", job.machine->name, name_of(job.program->target)));
  }
  const auto waves_with = [&](int extra_lds) {
    WorkgroupResources resources = runs.resources();
    resources.lds_bytes += extra_lds;
    return occupancy(*job.machine, resources).waves_per_simd;
  };
  advice.gpus[gpu].waves_per_simd = waves_with(0);
  if (native) advice.gpus[gpu].cycles = runs.cycles();

  std::size_t timed = 0;
  for (LayoutProposal& proposal : advice.proposals) {
    LayoutProposal::OnGpu& figures = proposal.gpus[gpu];
    if (proposal.range.size() == advice.lds_bytes) {
      proposal.conflict_cycles += fixed;
      proposal.conflict_cycles_now += fixed;
      figures.conflict_cycles += fixed;
    }
    const int extra_lds = static_cast<int>(proposal.lds_bytes - advice.lds_bytes);
    figures.waves_per_simd = waves_with(extra_lds);
    if (!native || !options.predict_gain || figures.waves_per_simd == 0) continue;
    if (proposal.map.is_identity()) {
      figures.cycles_saved = 0;
    } else if (proposal.chosen || (!advice.repeats_chosen(proposal) && timed++ < kAlternativesTimed)) {
      figures.cycles_saved = runs.cycles_saved(proposal, extra_lds);
    }
  }
  if (const auto assumption = runs.assumption()) advice.assumptions.push_back(*assumption);
}

}  // namespace

LayoutAdvice advise_layout(const std::vector<Job>& jobs, const LayoutOptions& options) {
  std::vector<Machine> machines;
  std::vector<KernelRuns> runs;
  std::vector<LdsUse> uses;
  int lds_bytes = 0;
  int sites = 0;
  for (const Job& job : jobs) {
    runs.emplace_back(job, options).collect(static_cast<int>(machines.size()), sites, uses);
    machines.push_back(*job.machine);
    sites += static_cast<int>(job.program->instructions.size());
    lds_bytes = std::max(lds_bytes, runs.back().resources().lds_bytes);
  }
  LayoutAdvice advice = propose_layouts(machines, uses, lds_bytes, options);
  for (std::size_t gpu = 0; gpu < jobs.size(); ++gpu) add_kernel_figures(runs[gpu], jobs[gpu], gpu, options, advice);
  if (options.predict_gain && advice.conflict_cycles + advice.unaligned_cycles > advice.lost_cycles_left) {
    advice.assumptions.emplace_back("The cycles saved leave out the instructions that compute the new addresses.");
  }
  return advice;
}

}  // namespace cdnasim
