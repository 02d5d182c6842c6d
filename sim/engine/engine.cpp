#include "sim/engine/engine.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/engine/results.h"
#include "sim/support/error.h"

namespace cdnasim {
namespace {

/// With this many workgroups, running a few once more on their own costs next to nothing.
constexpr std::uint64_t kWorkgroupsWorthProbing = 64;
constexpr int kProbesBeforeSampling = 6;

/// Workgroups whose lengths differ by more than this ratio are not sampled, unless a full run would take minutes.
constexpr double kMostUnevenness = 1.15;
constexpr double kTooManyToRunInFull = 2e9;

/// The workgroup of a wave that has gone on for this many instructions is run on its own.
constexpr std::int64_t kSuspiciouslyLongWave = 20'000;

bool fits_cache(const std::vector<TimedOp>& ops, const MemoryValues::ScalarCache& cache) {
  const auto [first, last] = std::ranges::minmax(ops, {}, &TimedOp::code_line);
  const std::uint64_t lines =
      static_cast<std::uint64_t>(last.code_line) - static_cast<std::uint64_t>(first.code_line) + 1;
  return lines + cache.prefetch_lines <= ScalarCache::capacity(cache);
}

LaunchContext prepare_launch(const Machine& machine, WaveSource& source, const EngineOptions& options) {
  const Program& program = source.program();
  LaunchContext launch{machine, source, options, source.dispatch()};
  Dispatch& dispatch = launch.dispatch;
  if (options.first_workgroups > 0 && options.first_workgroups < dispatch.workgroups) {
    dispatch.workgroups = options.first_workgroups;
    if (!dispatch.pinned.empty()) dispatch.pinned.resize(dispatch.workgroups);
  }
  if (dispatch.workgroups == 0) throw InputError(program.file, 0, "the launch has no workgroups");
  launch.occupancy = occupancy(machine, dispatch.resources);
  if (launch.occupancy.workgroups_per_cu == 0 && dispatch.pinned.empty()) {
    throw InputError(
        program.where(program.entry), 0,
        fmt::format("{} does not fit a CU of {}: {}", program.name, machine.name, launch.occupancy.next_step));
  }
  launch.ops = apply_issue_rules(machine, program);
  for (std::size_t index = 0; index < dispatch.passed_over.size(); ++index)
    launch.ops[index].passed_over = dispatch.passed_over[index];
  launch.code_fits_cache = fits_cache(launch.ops, machine.memory.instruction_cache);
  return launch;
}

/// Whether the instruction can see what another workgroup has written.
bool listens_to_others(const TimedOp& op) {
  const MemoryShape& memory = op.timing.memory;
  if (op.timing.kind == TimingKind::CacheControl) return true;
  if (memory.op == MemoryOp::Atomic) return memory.policy.sc0;
  return memory.op == MemoryOp::Load && (op.timing.unit == Unit::Smem ? memory.policy.sc0 : memory.policy.sc1);
}

bool listened_to_others(const LaunchContext& launch, const std::vector<InstructionStats>& instructions) {
  for (std::size_t index = 0; index < launch.ops.size(); ++index) {
    if (instructions[index].executions > 0 && listens_to_others(launch.ops[index])) return true;
  }
  return false;
}

/// The same launch with another source and other options.
LaunchContext relaunch(const LaunchContext& launch, WaveSource& source, const EngineOptions& options) {
  return {launch.machine,         source,       options, launch.dispatch, launch.occupancy, launch.ops,
          launch.code_fits_cache, launch.sample};
}

struct Probe {
  std::int64_t stepped = 0;
  bool independent = false;
};

/// Runs one workgroup alone. A fault is the kernel's own only if the workgroup has not listened to the others.
Probe probe(const LaunchContext& launch, std::uint64_t workgroup) {
  const auto source = launch.options.fresh_source();
  const EngineOptions options{
      .threads = 1, .max_instructions = launch.options.max_instructions, .progress = launch.options.progress};
  LaunchContext alone = relaunch(launch, *source, options);
  alone.sample.reset();
  alone.only_workgroup = workgroup;
  Device device(alone);
  const auto independent = [&] { return !listened_to_others(alone, device.xcds().front()->tally().instructions); };
  try {
    device.run();
  } catch (const KernelFault&) {
    if (independent()) throw;
  }
  return {device.stepped(), independent()};
}

/// Finds an endless loop before thousands of waves have each run up to the limit.
void run_watching_long_waves(const LaunchContext& launch, Device& device) {
  if (!launch.options.fresh_source || launch.dispatch.workgroups == 1) return device.run();
  constexpr std::int64_t kRunOverProbe = 64;
  std::int64_t suspicious = kSuspiciouslyLongWave;
  device.run([&](std::uint64_t workgroup, std::int64_t instructions) {
    if (instructions < suspicious || device.stepped() < kRunOverProbe * instructions) return;
    const Probe alone = probe(launch, workgroup);
    suspicious = alone.independent ? 2 * std::max(alone.stepped, instructions) : kNever;
  });
}

struct Survey {
  std::int64_t stepped = 0;
  std::int64_t shortest = kNever, longest = 0;
  bool independent = true;

  bool uneven() const { return static_cast<double>(longest) > kMostUnevenness * static_cast<double>(shortest); }
};

/// Probes the first and the last workgroup and, if the launch looks large, some of other XCDs between them.
Survey survey_workgroups(const LaunchContext& launch) {
  const std::uint64_t count = launch.dispatch.workgroups;
  Survey survey;
  for (int turn = 0; turn < kProbesBeforeSampling && survey.independent; ++turn) {
    if (turn == 2 && static_cast<double>(survey.longest) * static_cast<double>(count) < kLeastSampledInstructions)
      break;
    const std::uint64_t between = count / kProbesBeforeSampling * (turn - 1) / 8 * 8 + turn;
    const Probe alone = probe(launch, turn < 2 ? turn * (count - 1) : between);
    survey = {survey.stepped + alone.stepped, std::min(survey.shortest, alone.stepped),
              std::max(survey.longest, alone.stepped), alone.independent};
  }
  return survey;
}

/// Runs the launch once before, so that `device` starts with what that leaves in the caches.
std::int64_t warm_up(const LaunchContext& launch, Device& device) {
  const auto source = launch.options.fresh_source();
  EngineOptions options = launch.options;
  options.record = {};
  const LaunchContext earlier_launch = relaunch(launch, *source, options);
  Device earlier(earlier_launch);
  run_watching_long_waves(earlier_launch, earlier);
  device.inherit(earlier);
  return earlier.stepped();
}

Result run_launch(const LaunchContext& launch) {
  const MemoryValues& memory = launch.machine.memory;
  Device device(launch);
  const bool warm = launch.options.fresh_source && (memory.l2.starts_warm || memory.llc.starts_warm);
  const std::int64_t warming = warm ? warm_up(launch, device) : 0;
  run_watching_long_waves(launch, device);
  Result result = gather_results(launch, device);
  result.wave_instructions += warming;
  return result;
}

Result run_sample(const LaunchContext& launch, const Survey& survey) {
  Result result;
  try {
    result = run_launch(launch);
  } catch (const KernelFault&) {
    throw SamplingFailed();
  }
  if (listened_to_others(launch, result.instructions) || result.counters["SQ_INSTS"] < kLeastSampledInstructions)
    throw SamplingFailed();
  result.wave_instructions += survey.stepped;
  if (survey.uneven()) {
    result.assumptions.push_back(
        fmt::format("Workgroups are uneven, from {} to {} instructions, so the sample may be far off.", survey.shortest,
                    survey.longest));
  }
  return result;
}

}  // namespace

Result run_engine(const Machine& machine, WaveSource& source, const EngineOptions& options) {
  LaunchContext launch = prepare_launch(machine, source, options);
  if (!options.allow_sampling || !options.fresh_source || launch.dispatch.workgroups < kWorkgroupsWorthProbing)
    return run_launch(launch);

  const Survey survey = survey_workgroups(launch);
  const bool affordable =
      static_cast<double>(survey.longest) * static_cast<double>(launch.dispatch.workgroups) < kTooManyToRunInFull;
  if (survey.independent && !(survey.uneven() && affordable)) launch.sample = plan_sample(launch, survey.longest);
  return launch.sample ? run_sample(launch, survey) : run_launch(launch);
}

}  // namespace cdnasim
