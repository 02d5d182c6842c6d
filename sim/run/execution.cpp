// Runs a job: the executor feeds the engine, and the summary explains the result.
#include "sim/run/execution.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/analysis/findings/summary.h"
#include "sim/exec/untimed/pass.h"
#include "sim/isa/timing_class.h"
#include "sim/launch/launch_checks.h"
#include "sim/launch/npy.h"
#include "sim/run/mended_source.h"
#include "sim/sampling/time_launch.h"

namespace cdnasim {
namespace {

bool asks_to_save(const LaunchArgument& argument) { return argument.buffer && !argument.buffer->save.empty(); }

/// The engine would refuse too, but cannot name the launch file's line.
void check_fit(const Job& job, const WorkgroupResources& resources) {
  const Occupancy fit = occupancy(*job.machine, resources);
  if (fit.workgroups_per_cu > 0) return;
  const Launch& launch = job.launch;
  const char* key = fit.limit != "lds" ? "block" : launch.dynamic_lds > 0 ? "dynamic_lds" : "code";

  const std::string cause =
      fmt::format("a workgroup of {} does not fit a CU of {}: {}", job.program->name, job.machine->name, fit.next_step);
  throw launch.file.empty() ? InputError(job.program->file, 0, cause) : launch_error(launch, key, cause);
}

/// To a Result or an UntimedResult.
void add_notes(const Executor& executor, auto& result) {
  for (const ExecutionWarning& warning : executor.warnings()) {
    result.findings.push_back({.kind = warning.kind,
                               .severity = Severity::Warning,
                               .instructions = {warning.instruction},
                               .message = warning.message});
  }
  result.device_output = executor.device_output();
  std::ranges::copy(executor.assumptions(), std::back_inserter(result.assumptions));
}

void deliver_buffers(const Job& job, const RunOptions& options, const Executor& executor) {
  for (int index = 0; const LaunchArgument& argument : job.launch.arguments) {
    const bool save = options.save && asks_to_save(argument);
    if (save || (argument.buffer && options.on_buffer)) {
      const std::string bytes = executor.buffer_bytes(index);
      if (save) write_npy(argument.buffer->save, argument.buffer->type, bytes);
      if (options.on_buffer) options.on_buffer(index, bytes);
    }
    ++index;
  }
}

std::vector<InstructionIndex> steering_loads(const Executor& executor) {
  std::vector<InstructionIndex> loads;
  const Program& program = executor.program();
  for (InstructionIndex index = 0; index < program.instructions.size(); ++index) {
    if (executor.steers(index) && timing_class(program.instructions[index], program.target).unit == Unit::Vmem)
      loads.push_back(index);
  }
  return loads;
}

/// Has `run` take the launch from its source to a result, and adds what only the executor knows.
template <class Run>
auto execute(const Job& job, RunOptions options, const Execution& execution, const Run& run) {
  // Part of a launch must not overwrite a file with half its values.
  options.save = options.save && options.engine.first_workgroups == 0;
  ExecutorOptions executing = executor_options(job);
  executing.values =
      options.values || options.on_buffer || (options.save && std::ranges::any_of(job.launch.arguments, asks_to_save));
  executing.soils_lds = executing.values;
  executing.engine_only = !execution.plain_effects && !options.engine.reference;
  executing.lasting = execution.memory;
  executing.start_us = execution.start_us;
  const bool commits = executing.values && options.engine.first_workgroups == 0;
  const SourceMaker fresh_source = [&] { return make_executor(*job.program, job.launch, executing); };

  std::invoke_result_t<Run, WaveSource&, Executor&, SourceMaker, bool> result;
  with_executor(job, executing, [&](Executor& executor) {
    const auto rearranged = job.rearrange ? job.rearrange(executor) : nullptr;
    WaveSource& source = rearranged ? *rearranged : executor;
    const auto wrapped = execution.wrap_source ? execution.wrap_source(source) : nullptr;
    result = run(wrapped ? *wrapped : source, executor, fresh_source, executing.values);
    deliver_buffers(job, options, executor);
    add_notes(executor, result);
    if (commits) executor.commit();
  });
  return result;
}

}  // namespace

ExecutorOptions executor_options(const Job& job) {
  const Machine& machine = *job.machine;
  const MemoryValues::Clock& clock = machine.memory.clock;
  ExecutorOptions options{
      .xcds = machine.device.xcds, .lds_granule = machine.lds.granule, .lds_size = machine.lds.size};
  options.clock_mhz = clock.mhz > 0 ? clock.mhz : clock.peak_mhz;
  return options;
}

void with_executor(const Job& job, ExecutorOptions& options, const std::function<void(Executor&)>& work) {
  while (true) {
    const auto executor = make_executor(*job.program, job.launch, options);
    check_fit(job, executor->dispatch().resources);
    try {
      work(*executor);
      return;
    } catch (KernelFault& fault) {
      fault.device_output = executor->device_output();
      throw;
    } catch (const StoresNeeded& needed) {
      const std::size_t before = options.needed_stores.size();
      for (const InstructionIndex store : needed.stores) {
        if (std::ranges::count(options.needed_stores, store) == 0) options.needed_stores.push_back(store);
      }
      // Without a new store to go on, computing everything ends the restarts.
      if (options.needed_stores.size() == before && std::exchange(options.values, true)) throw;
    }
  }
}

UntimedResult run_untimed(const Job& job, const RunOptions& options, const Execution& execution) {
  const EngineOptions& engine = options.engine;
  return execute(job, options, execution, [&](WaveSource& source, const Executor&, const SourceMaker&, bool) {
    return run_untimed_pass(*job.machine, source,
                            {.threads = engine.threads,
                             .max_instructions = engine.max_instructions,
                             .first_workgroups = engine.first_workgroups,
                             .progress = engine.progress});
  });
}

Result simulate(const Job& job, const RunOptions& options, const Execution& execution) {
  EngineOptions engine = options.engine;
  const Machine& machine = *job.machine;
  std::vector<std::int64_t> lengths;
  if (machine.mend.longest_first)
    lengths = run_untimed(job, {.save = false, .engine = engine}, {.memory = execution.memory}).workgroup_lengths;
  Mendings mendings{machine, StartOrder(job, lengths)};
  const auto time = [&](WaveSource& source, const Executor& executor, const SourceMaker& fresh_source, bool values) {
    // Computing every lane takes far longer than timing it, so sampling would save next to nothing.
    engine.allow_sampling = engine.allow_sampling && !values;
    mendings.steering_loads = steering_loads(executor);
    if (!machine.mend.changes_anything()) return time_launch(machine, source, fresh_source, engine, execution.caches);
    const SourceMaker fresh_and_mended = [&] {
      std::unique_ptr<WaveSource> fresh = fresh_source();
      WaveSource& inner = *fresh;
      return mended(inner, mendings, std::move(fresh));
    };
    return time_launch(machine, *mended(source, mendings), fresh_and_mended, engine, execution.caches);
  };
  Result result;
  try {
    result = execute(job, options, execution, time);
  } catch (const SamplingFailed&) {
    engine.allow_sampling = false;
    result = execute(job, options, execution, time);
  }
  mendings.order.renumber(result);
  result.steering_loads = mendings.steering_loads;
  result.program = job.program;
  result.grid = job.launch.grid;
  result.gpu_argument = job.gpu;
  result.settings = job.settings;
  summarize(machine, result);
  return result;
}

}  // namespace cdnasim
