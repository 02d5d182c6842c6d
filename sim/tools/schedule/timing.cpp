#include "sim/tools/schedule/timing.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/load/load.h"
#include "sim/tools/schedule/generate/kernel_plan.h"

namespace cdnasim::schedule {
namespace {

constexpr int kUsualTiles = 16;
constexpr int kUsualDepth = 8192;
constexpr int kWideLoadBytes = 16 * kLanes;

/// Iterations that time_steady_loop leaves out, at the start and the end together.
constexpr int kUnsteadyIterations = 6;
constexpr int kTimedIterations = kUnsteadyIterations + 18;

/// The peak clock of MI350X, the one product that the published efficiencies name. A traced launch is too short for
/// the power limit to lower it.
constexpr int kTracedMhz = 2200;

/// Of an XCD's CUs, each this many is recorded.
constexpr int kRecordedCuStride = 5;

LaunchArgument matrix(ElementType type, std::int64_t count, BufferSpec::Fill fill, std::uint64_t seed) {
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
  timing.mfma_efficiency = schedule.shape.floor_cycles() / std::max(timing.cycles_per_iteration, 1.0);
  return timing;
}

/// One XCD with its share of the memory side and the workgroups that it would get first, as a thread trace finds it:
/// the launch before has left the matrices in the Infinity Cache.
Expanded one_xcd_of(const Schedule& schedule, const ScheduleOptions& options) {
  const Job whole = machine_for(options);
  const Machine& machine = *whole.machine;
  const int xcds = machine.device.xcds;
  ScheduleOptions traced = options;
  traced.settings.insert(traced.settings.begin(), {"llc.starts_warm=true", "instruction_cache.starts_warm=true",
                                                   fmt::format("clock.mhz={}", kTracedMhz)});
  const Job share = with_settings(machine_for(traced),
                                  {"device.xcds=1", fmt::format("llc.channels={}", machine.memory.llc.channels / xcds),
                                   fmt::format("llc.gb_per_s={}", machine.memory.llc.gb_per_s / xcds),
                                   fmt::format("hbm.peak_gb_per_s={}", machine.memory.hbm.peak_gb_per_s / xcds)});
  Expanded kernel = expand_loop(share, schedule, options, xcds);
  const GemmShape product = product_for(schedule.shape, options);
  const std::int64_t tiles = product.m / schedule.shape.tile.m * (product.n / schedule.shape.tile.n);
  kernel.job.launch.grid[0] = static_cast<std::uint32_t>(
      std::min<std::int64_t>(divide_up<std::int64_t>(tiles, xcds), machine.device.cus_per_xcd));
  return kernel;
}

void add_launch_time(const Schedule& schedule, const ScheduleOptions& options, ScheduleTiming& timing) {
  const Job job = schedule_job(schedule, options);
  const Result result = simulate(job, {.engine = {.threads = options.threads, .progress = options.progress}});
  timing.time_us = result.time_us;
  timing.clock_mhz = result.clock_mhz;
  timing.noise = result.noise;
  timing.cache_state = result.cache_state;
}

}  // namespace

const StepOrigin* Expanded::origin_of(InstructionIndex instruction) const {
  const auto origin = origins.find(job.program->instructions[instruction].line);
  return origin == origins.end() ? nullptr : &origin->second;
}

GemmShape product_for(const LoopShape& shape, const ScheduleOptions& options) {
  return options.gemm.value_or(GemmShape{kUsualTiles * shape.tile.m, kUsualTiles * shape.tile.n, kUsualDepth});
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

Expanded expand(Job machine, const Schedule& schedule, const GemmShape& product, const Expansion& expansion) {
  const LoopShape& shape = schedule.shape;
  ScheduleKernel kernel = expand_schedule(schedule, product, expansion);
  const ElementType type = input_type(shape);
  machine.program =
      std::make_shared<const Program>(load_assembly(kernel.assembly, "schedule.s", {.target = kScheduleTarget}));
  machine.launch = {.gpu = machine.gpu,
                    .block = {kLoopWaves * kLanes, 1, 1},
                    .arguments = {matrix(type, product.m * product.k, BufferSpec::Fill::Random, 1),
                                  matrix(type, product.n * product.k, BufferSpec::Fill::Random, 2),
                                  matrix(result_type(shape), product.m * product.n, BufferSpec::Fill::Zero, 3)}};
  if (expansion.loop_only == 0) {
    machine.launch.grid = {static_cast<std::uint32_t>(product.m / shape.tile.m),
                           static_cast<std::uint32_t>(product.n / shape.tile.n), 1};
  }
  return {std::move(machine), std::move(kernel.origins)};
}

Expanded expand_loop(Job machine, const Schedule& schedule, const ScheduleOptions& options, int every) {
  GemmShape product = KernelPlan(schedule.shape, product_for(schedule.shape, options)).product();
  product.k = std::max(product.k, (kTimedIterations + 2) * schedule.shape.tile.k);
  return expand(std::move(machine), schedule, product, {options.mapping, kTimedIterations, every});
}

ScheduleTiming time_steady_loop(const Schedule& schedule, const Expanded& kernel) {
  EngineOptions engine{.threads = 1, .allow_sampling = false};
  for (int cu = 0; cu < static_cast<int>(kernel.job.launch.grid[0]); cu += kRecordedCuStride)
    engine.record.cus.push_back({0, cu});
  const Result result = simulate(kernel.job, {.engine = engine});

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
  ScheduleTiming timing = timing_of(schedule, kernel, stats);
  timing.clock_mhz = result.clock_mhz;
  if (!kernel.job.machine->memory.l2.always_hits) timing.cache_state = result.cache_state;
  return timing;
}

ScheduleTiming time_schedule(const Schedule& schedule, const ScheduleOptions& options) {
  ScheduleTiming timing = time_steady_loop(
      schedule, options.latency == 0 ? one_xcd_of(schedule, options)
                                     : expand_loop(one_cu_for(options, options.latency), schedule, options));
  if (options.whole_launch) add_launch_time(schedule, options, timing);
  return timing;
}

}  // namespace cdnasim::schedule
