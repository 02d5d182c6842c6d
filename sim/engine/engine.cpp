#include "sim/engine/engine.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/engine/results.h"
#include "sim/support/error.h"

namespace cdnasim {
namespace {

bool fits_cache(const std::vector<TimedOp>& ops, const MemoryValues::ScalarCache& cache) {
  const auto [first, last] = std::ranges::minmax(ops, {}, &TimedOp::code_line);
  const std::uint64_t lines =
      static_cast<std::uint64_t>(last.code_line) - static_cast<std::uint64_t>(first.code_line) + 1;
  return lines + cache.prefetch_lines <= ScalarCache::capacity(cache);
}

}  // namespace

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
  for (std::size_t index = 0; TimedOp& op : launch.ops) {
    op.passed_over = index < dispatch.passed_over.size() && dispatch.passed_over[index];
    op.seen_outside |= index < dispatch.reads_memory.size() && dispatch.reads_memory[index];
    op.spares_attempts = op.follower == Follower::Mfma && !options.reference;
    launch.mfmas_hold_memory |= op.lead + op.blocks[static_cast<int>(Follower::Memory)] > 0;
    ++index;
  }
  // Only a source that says which instructions it passes over is known to follow the code.
  if (!dispatch.passed_over.empty() && !options.reference) {
    mark_alu_runs(launch.ops);
    find_times_to_end(program, launch.ops);
  }
  launch.code_stays_cached = !options.reference && fits_cache(launch.ops, machine.memory.instruction_cache);
  return launch;
}

Result run_engine(const Machine& machine, WaveSource& source, const EngineOptions& options) {
  const LaunchContext launch = prepare_launch(machine, source, options);
  Device device(launch);
  device.run();
  return gather_results(launch, device);
}

}  // namespace cdnasim
