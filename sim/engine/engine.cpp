#include "sim/engine/engine.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/engine/results.h"
#include "sim/support/error.h"

namespace cdnasim {
namespace {

/// With this many workgroups, running the first once more on its own costs next to nothing.
constexpr std::uint64_t kWorkgroupsWorthAProbe = 64;

/// With fewer, it is run on its own only once a wave has gone on for this many instructions.
constexpr std::int64_t kSuspiciouslyLongWave = 500'000;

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
  return {launch.machine, source, options, launch.dispatch, launch.occupancy, launch.ops, launch.sample};
}

struct Probe {
  std::int64_t stepped = 0;
  bool independent = false;
};

/// Runs the first workgroup alone. This sizes the launch, and finds an endless loop before thousands of waves have
/// each run up to the limit.
Probe probe_first_workgroup(const LaunchContext& launch) {
  const auto source = launch.options.fresh_source();
  const EngineOptions options{
      .threads = 1, .max_instructions = launch.options.max_instructions, .progress = launch.options.progress};
  LaunchContext alone = relaunch(launch, *source, options);
  alone.dispatch.workgroups = 1;
  Device device(alone);
  const auto independent = [&] { return !listened_to_others(alone, device.xcds().front()->tally().instructions); };
  try {
    device.run();
  } catch (const KernelFault&) {
    if (independent()) throw;
  }
  return {device.stepped(), independent()};
}

/// Runs the launch once before, so that `device` starts with what that leaves in the caches.
std::int64_t warm_up(const LaunchContext& launch, Device& device) {
  const auto source = launch.options.fresh_source();
  EngineOptions options = launch.options;
  options.record = {};
  const LaunchContext earlier_launch = relaunch(launch, *source, options);
  Device earlier(earlier_launch);
  earlier.run();
  device.inherit(earlier);
  return earlier.stepped();
}

Result run_launch(const LaunchContext& launch) {
  const MemoryValues& memory = launch.machine.memory;
  Device device(launch);
  const bool warm = launch.options.fresh_source && (memory.l2.starts_warm || memory.llc.starts_warm);
  const std::int64_t warming = warm ? warm_up(launch, device) : 0;
  device.run();
  Result result = gather_results(launch, device);
  result.wave_instructions += warming;
  return result;
}

Result run_sample(const LaunchContext& launch, const Probe& probe) {
  Result result;
  try {
    result = run_launch(launch);
  } catch (const KernelFault&) {
    throw SamplingFailed();
  }
  if (listened_to_others(launch, result.instructions) || result.counters["SQ_INSTS"] < kLeastSampledInstructions)
    throw SamplingFailed();
  result.wave_instructions += probe.stepped;
  return result;
}

}  // namespace

Result run_engine(const Machine& machine, WaveSource& source, const EngineOptions& options) {
  const LaunchContext whole = prepare_launch(machine, source, options);
  if (!options.fresh_source || whole.dispatch.workgroups == 1) return run_launch(whole);

  if (whole.dispatch.workgroups < kWorkgroupsWorthAProbe) {
    EngineOptions watched = options;
    watched.progress = [&, probed = false](const Progress& progress) mutable {
      if (progress.longest_wave > kSuspiciouslyLongWave && !std::exchange(probed, true)) probe_first_workgroup(whole);
      return !options.progress || options.progress(progress);
    };
    return run_launch(relaunch(whole, source, watched));
  }

  const Probe probe = probe_first_workgroup(whole);
  LaunchContext part = relaunch(whole, source, options);
  if (options.allow_sampling && probe.independent) part.sample = plan_sample(whole, probe.stepped);
  return part.sample ? run_sample(part, probe) : run_launch(whole);
}

}  // namespace cdnasim
