#include "sim/tools/replay/replay.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/analysis/findings/summary.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/formats/thread_trace/thread_trace.h"
#include "sim/sampling/time_launch.h"
#include "sim/tools/replay/launch_addresses.h"
#include "sim/tools/replay/recorded_waves.h"
#include "sim/tools/replay/replay_settings.h"

namespace cdnasim {
namespace {

constexpr std::uint64_t kEveryEvent = std::uint64_t{1} << 48;

void append(std::vector<std::string>& list, const std::vector<std::string>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// A saved run, cut down to what it recorded.
ThreadTrace read_saved(const std::filesystem::path& path) {
  ThreadTrace trace{.measured = load_trace(path)};
  auto& waves = trace.measured.recording.waves;
  std::erase_if(waves, [](const WaveTrace& wave) { return wave.events.empty(); });
  if (waves.empty()) throw InputError(path, 0, "the saved trace holds no waves to replay");
  for (const WaveTrace& wave : waves) {
    trace.files.push_back(fmt::format("workgroup {} wave {}", wave.workgroup, wave.wave));
  }
  trace.launch_waves = static_cast<double>(trace.measured.workgroups) * trace.measured.resources.waves;
  trace.measured.assumptions = {"Only the saved CUs run."};
  if (trace.measured.recording.truncated) trace.measured.assumptions.emplace_back("The saved waves stop early.");
  return trace;
}

ThreadTrace read_any(const std::filesystem::path& path, const std::string& gpu) {
  if (!std::filesystem::is_directory(path)) return read_saved(path);
  return read_thread_trace(path, gpu.empty() ? std::nullopt : std::optional(load_machine(gpu).target));
}

void check_fit(const Machine& machine, const Result& recorded, const std::filesystem::path& path) {
  if (machine.target != recorded.program->target) {
    throw InputError(path, 0,
                     fmt::format("the code is for {}, but {} is a {}", name_of(recorded.program->target), machine.name,
                                 name_of(machine.target)));
  }
  for (const WaveTrace& wave : recorded.recording.waves) {
    if (wave.xcd < machine.device.xcds && wave.cu < machine.device.cus_per_xcd && wave.slot < machine.cu.wave_slots) {
      continue;
    }
    throw InputError(path, 0,
                     fmt::format("a wave ran in slot {} of CU {} of XCD {}, which {} lacks", wave.slot, wave.cu,
                                 wave.xcd, machine.name));
  }
}

/// Warming takes a run of its own, which is of use only to caches that real addresses are looked up in.
Machine engine_machine(Machine machine, const ReplayMemory& memory, bool has_addresses) {
  const auto* load = std::get_if<DeviceLoad>(&memory);
  MemoryValues& values = machine.memory;
  if (load == nullptr || !has_addresses) values.l2.starts_warm = values.llc.starts_warm = false;
  if (values.instruction_cache.always_hits) values.instruction_cache.starts_warm = false;
  return load != nullptr ? load->share_of(std::move(machine)) : machine;
}

/// Runs the recorded waves, and lists the predicted ones in the same order and under the same numbers.
Result predict(const Machine& machine, const Result& recorded, const ReplayMemory& memory,
               const EngineOptions& options) {
  EngineOptions engine{
      .threads = options.threads, .max_instructions = kNever, .allow_sampling = false, .progress = options.progress};
  engine.record.max_events = kEveryEvent;
  const auto& waves = recorded.recording.waves;
  for (const WaveTrace& wave : waves) {
    const CuId cu{wave.xcd, wave.cu};
    if (std::ranges::count(engine.record.cus, cu) == 0) engine.record.cus.push_back(cu);
  }
  RecordedWaves source(recorded, memory);
  Result result =
      time_launch(machine, source, [&] { return std::make_unique<RecordedWaves>(recorded, memory); }, engine);
  result.program = recorded.program;

  std::vector<WaveTrace> ordered(waves.size());
  for (WaveTrace& wave : result.recording.waves) {
    const std::size_t position = source.position_of(wave.workgroup, wave.wave);
    wave.workgroup = waves[position].workgroup;
    ordered[position] = std::move(wave);
  }
  result.recording.waves = std::move(ordered);
  return result;
}

bool lacks_addresses(const Result& predicted) {
  return std::ranges::any_of(predicted.instructions, [](const auto& it) { return it.unknown_addresses > 0; });
}

std::vector<std::string> memory_assumptions(const ReplayMemory& memory, const ThreadTrace& trace) {
  if (const auto* load = std::get_if<DeviceLoad>(&memory)) return load->assumptions();
  if (trace.durations.empty()) return {"Each vector and scalar memory instruction takes as many cycles as it did."};
  return {
      "Memory latencies, in cycles, are drawn from those that each instruction had in that phase of the recording."};
}

Cycle lifetime(const WaveTrace& wave) { return wave.events.back().end() - wave.events.front().attempt; }

void set_side_by_side(Replay& replay, const std::vector<std::string>& files) {
  std::vector<ReplayedInstruction> lines(replay.measured.program->instructions.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    const WaveTrace& measured = replay.measured.recording.waves[i];
    const WaveTrace& predicted = replay.predicted.recording.waves[i];
    replay.waves.push_back({files[i], lifetime(measured), lifetime(predicted)});
    replay.mean_measured_cycles += static_cast<double>(lifetime(measured)) / static_cast<double>(files.size());
    replay.mean_predicted_cycles += static_cast<double>(lifetime(predicted)) / static_cast<double>(files.size());
    for (const Event& event : measured.events) {
      lines[event.instruction].instruction = event.instruction;
      lines[event.instruction].measured_cycles += event.end() - event.attempt;
      ++lines[event.instruction].executions;
    }
    for (const Event& event : predicted.events)
      lines[event.instruction].predicted_cycles += event.end() - event.attempt;
  }
  std::erase_if(lines, [](const ReplayedInstruction& line) { return line.executions == 0; });
  Cycle smaller = 0;
  Cycle larger = 0;
  for (const ReplayedInstruction& line : lines) {
    smaller += std::min(line.measured_cycles, line.predicted_cycles);
    larger += std::max(line.measured_cycles, line.predicted_cycles);
  }
  replay.instructions = std::move(lines);
  replay.overlap = static_cast<double>(smaller) / static_cast<double>(larger);
  replay.error = replay.mean_predicted_cycles / std::max(replay.mean_measured_cycles, 1.0) - 1;
}

/// A trace holds a few CUs of its launch, and takes its addresses from a launch file.
void fit_findings_to_trace(std::vector<Finding>& findings) {
  // A trace holds only a few of its launch's workgroups.
  const std::set<std::string_view> of_the_grid{"idle_cus", "load_imbalance", "small_workgroups", "occupancy"};
  std::erase_if(findings, [&](const Finding& finding) { return of_the_grid.contains(finding.kind); });
  for (Finding& finding : findings) {
    if (!finding.what_if.empty() && what_if_named(finding.what_if).settings[0].starts_with("mend."))
      finding.what_if.clear();
    if (finding.kind.ends_with("address_unknown")) finding.fix = "Give the kernel's launch file with --launch.";
  }
}

}  // namespace

bool is_trace(const std::filesystem::path& path) { return is_saved_trace(path) || is_thread_trace(path); }

MemoryTiming memory_timing_of(const ReplayRequest& request) {
  const bool needs_model = !settings_needing_model(request).empty();
  return request.memory.value_or(needs_model ? MemoryTiming::Model : MemoryTiming::Recorded);
}

Replay replay(const ReplayRequest& request, const EngineOptions& options) {
  std::optional<Job> job;
  if (!request.launch.empty()) job = prepare({.input = request.launch, .gpu = request.gpu});
  std::string gpu = job ? job->gpu : request.gpu;
  ThreadTrace trace = read_any(request.trace, gpu);
  if (request.gpu.empty() && !trace.gpu.empty()) gpu = trace.gpu;
  Result& measured = trace.measured;
  Replay replay{.memory = memory_timing_of(request)};
  const bool modelled = replay.memory == MemoryTiming::Model;
  const bool has_addresses = job || !measured.recording.footprints.empty() || !measured.recording.lds_accesses.empty();

  // A saved run keeps its machine unless another is asked for.
  std::vector<std::string> settings = gpu.empty() ? measured.settings : std::vector<std::string>{};
  // A thread trace does not say what earlier launches left in the caches. It is usually of a launch that is repeated.
  if (measured.gpu_argument.empty()) {
    settings.emplace_back("instruction_cache.always_hits=true");
    if (modelled && !job) append(settings, {"l2.starts_warm=true", "llc.starts_warm=true"});
  }
  const std::vector<std::string> assumed = settings;
  if (gpu.empty()) gpu = measured.gpu_argument;
  if (gpu.empty()) gpu = default_product(measured.program->target);
  append(settings, requested_settings(request));
  const Machine machine = load_machine(gpu, settings);
  check_fit(machine, measured, request.trace);
  if (machine.mend.changes_anything())
    throw InputError(request.trace, 0, "a trace cannot be mended, as it holds one fixed run; use its launch file");
  if (measured.gpu_argument.empty()) {
    measured.gpu = machine.name;
    measured.gpu_argument = gpu;
  }
  if (job) take_addresses_from(*job, measured, options);

  const ReplayMemory memory =
      modelled ? ReplayMemory(DeviceLoad(machine, trace, has_addresses))
               : ReplayMemory(latencies_for(trace, load_machine(gpu, assumed).memory, machine.core.dispatch.seed));
  Result& predicted = replay.predicted =
      predict(engine_machine(machine, memory, has_addresses), measured, memory, options);
  predicted.gpu_argument = gpu;
  predicted.settings = settings;
  const bool warm = machine.memory.l2.starts_warm || machine.memory.llc.starts_warm;
  const CacheState modelled_state = warm ? CacheState::Warm : CacheState::Cold;
  predicted.cache_state = modelled ? modelled_state : measured.cache_state;
  explain_settings(request, assumed, has_addresses, replay);
  append(predicted.assumptions, measured.assumptions);
  if (lacks_addresses(predicted))
    predicted.assumptions.emplace_back(
        "The trace lacks addresses, so LDS is taken to have no bank conflicts (--launch).");
  append(predicted.assumptions, memory_assumptions(memory, trace));
  if (machine.memory.instruction_cache.always_hits)
    predicted.assumptions.emplace_back("The instruction cache always hits.");
  summarize(machine, predicted);
  fit_findings_to_trace(predicted.findings);
  replay.measured = std::move(measured);
  set_side_by_side(replay, trace.files);
  return replay;
}

}  // namespace cdnasim
