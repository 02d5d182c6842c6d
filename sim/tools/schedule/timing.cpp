#include "sim/tools/schedule/timing.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/engine/engine.h"
#include "sim/load/load.h"
#include "sim/run/execution.h"
#include "sim/tools/schedule/generate/kernel_plan.h"

namespace cdnasim::schedule {
namespace {

constexpr int kUsualTiles = 16;
constexpr int kUsualDepth = 8192;
constexpr int kWideLoadBytes = 16 * kLanes;

LaunchArgument matrix(const LoopShape& shape, std::int64_t count, BufferSpec::Fill fill, std::uint64_t seed) {
  const ElementType type = shape.dtype == "bf16" ? ElementType::Bf16 : ElementType::F16;
  return {.buffer = BufferSpec{.type = type, .count = static_cast<std::uint64_t>(count), .fill = fill, .seed = seed}};
}

ScheduleTiming timing_of(const Schedule& schedule, const Expanded& kernel, const std::vector<InstructionStats>& stats) {
  ScheduleTiming timing;
  timing.paths.resize(schedule.code_paths);
  Cycle total = 0;
  std::int64_t iterations = 0;
  for (InstructionIndex index = 1; index < stats.size(); ++index) {
    const StepOrigin* origin = kernel.origin_of(index);
    const StepOrigin* before = kernel.origin_of(index - 1);
    CauseCycles cycles = stats[index].cycles;
    if (origin == nullptr && before != nullptr && before->phase == Phase::Loop) {
      total += cycles.total();  // The back branch.
      iterations += stats[index].executions;
    }
    if (origin == nullptr || origin->phase != Phase::Loop) continue;
    const auto executions = static_cast<double>(std::max<std::int64_t>(stats[index].executions, 1));
    const Cycle all = cycles.total();
    total += all;
    cycles.of(Cause::Issue) = 0;
    timing.paths[origin->path].push_back({origin->step, static_cast<double>(all) / executions,
                                          static_cast<double>(cycles.total()) / executions,
                                          static_cast<Cause>(std::ranges::max_element(cycles) - cycles.begin())});
  }
  timing.cycles_per_iteration = static_cast<double>(total) / static_cast<double>(std::max<std::int64_t>(iterations, 1));
  timing.mfma_efficiency = schedule.shape.mfmas() * kMfmaCycles / std::max(timing.cycles_per_iteration, 1.0);
  return timing;
}

}  // namespace

const StepOrigin* Expanded::origin_of(InstructionIndex instruction) const {
  const auto origin = origins.find(job.program->instructions[instruction].line);
  return origin == origins.end() ? nullptr : &origin->second;
}

GemmShape product_for(const LoopShape& shape, const ScheduleOptions& options) {
  return options.gemm.value_or(GemmShape{kUsualTiles * shape.tile.m, kUsualTiles * shape.tile.n, kUsualDepth});
}

GemmShape product_for_loop(const LoopShape& shape, const ScheduleOptions& options) {
  GemmShape product = KernelPlan(shape, product_for(shape, options)).product();
  product.k = std::max(product.k, (kTimedIterations + 2) * shape.tile.k);
  return product;
}

Job machine_for(const ScheduleOptions& options) {
  Job job = with_settings({.gpu = options.gpu}, options.settings);
  if (job.machine->target != kScheduleTarget) {
    throw InputError(fmt::format("--gpu {} is not supported: custom schedules exist for {} only", options.gpu,
                                 name_of(kScheduleTarget)));
  }
  return job;
}

Job one_cu_for(const ScheduleOptions& options, std::int64_t latency) {
  // Under load a CU brings in, for each round trip, what its L1 and the queue before that hold. The L1's share of
  // that round trip stands for everything beyond it.
  const MemoryValues::L1 l1 = machine_for(options).machine->memory.l1;
  const int lines = l1.sets * l1.ways;
  const int queued_lines = l1.queue * kWideLoadBytes / kLineBytes;
  ScheduleOptions reduced = options;
  reduced.settings = {"device.xcds=1",
                      "device.cus_per_xcd=4",
                      "l2.always_hits=true",
                      "l2.sets=1",
                      "llc.sets=1",
                      fmt::format("l1.bytes_in_flight={}", lines * kLineBytes),
                      fmt::format("l2.latency={}", latency * lines / (lines + queued_lines))};
  std::ranges::copy(options.settings, std::back_inserter(reduced.settings));
  return machine_for(reduced);
}

Expanded expand(Job machine, const Schedule& schedule, const GemmShape& product, int loop_only) {
  const LoopShape& shape = schedule.shape;
  ScheduleKernel kernel = expand_schedule(schedule, product, loop_only);
  machine.program =
      std::make_shared<const Program>(load_assembly(kernel.assembly, "schedule.s", {.target = kScheduleTarget}));
  machine.launch = {.gpu = machine.gpu,
                    .block = {kLoopWaves * kLanes, 1, 1},
                    .arguments = {matrix(shape, product.m * product.k, BufferSpec::Fill::Random, 1),
                                  matrix(shape, product.n * product.k, BufferSpec::Fill::Random, 2),
                                  matrix(shape, product.m * product.n, BufferSpec::Fill::Zero, 3)}};
  if (loop_only == 0) {
    machine.launch.grid = {static_cast<std::uint32_t>(product.m / shape.tile.m),
                           static_cast<std::uint32_t>(product.n / shape.tile.n), 1};
  }
  return {std::move(machine), std::move(kernel.origins)};
}

ScheduleTiming time_steady_loop(const Schedule& schedule, const Expanded& kernel) {
  Result result;
  ExecutorOptions executing = executor_options(kernel.job);
  with_executor(kernel.job, executing, [&](Executor& executor) {
    result = run_engine(*kernel.job.machine, executor, {.threads = 1, .record = {.cus = {CuId{}}}});
  });

  const std::vector<Instruction>& instructions = kernel.job.program->instructions;
  std::vector<InstructionStats> stats(instructions.size());
  for (const WaveTrace& wave : result.recording.waves) {
    std::vector<std::size_t> ends;
    for (std::size_t event = 0; event < wave.events.size(); ++event) {
      const InstructionIndex index = wave.events[event].instruction;
      if (instructions[index].branch_target < index) ends.push_back(event + 1);
    }
    for (std::size_t event = ends.at(kUnsteadyIterations - 2); event < ends.at(ends.size() - 2); ++event) {
      const Event& timed = wave.events[event];
      ++stats[timed.instruction].executions;
      stats[timed.instruction].cycles.of(timed.cause) += timed.stall;
      stats[timed.instruction].cycles.of(Cause::Issue) += timed.hold;
    }
  }
  return timing_of(schedule, kernel, stats);
}

ScheduleTiming time_launch(const Schedule& schedule, const Expanded& kernel, const ScheduleOptions& options) {
  const Result result = simulate(kernel.job, {.engine = {.threads = options.threads, .progress = options.progress}});
  ScheduleTiming timing = timing_of(schedule, kernel, result.instructions);
  timing.time_us = result.time_us;
  timing.clock_mhz = result.clock_mhz;
  timing.noise = result.noise;
  timing.cache_state = result.cache_state;
  return timing;
}

}  // namespace cdnasim::schedule
