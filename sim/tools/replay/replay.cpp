#include "sim/tools/replay/replay.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/analysis/findings/summary.h"
#include "sim/engine/engine.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/formats/thread_trace/thread_trace.h"
#include "sim/tools/replay/launch_addresses.h"
#include "sim/tools/replay/recorded_waves.h"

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
  trace.measured.assumptions = {"Only the saved CUs run, so the others neither fill nor crowd the caches."};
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

/// Runs the recorded waves, and lists the predicted ones in the same order and under the same numbers.
Result predict(const Machine& machine, const Result& recorded, MemoryTiming memory, const EngineOptions& options) {
  EngineOptions engine{.threads = options.threads, .max_instructions = kNever, .progress = options.progress};
  engine.record.max_events = kEveryEvent;
  const auto& waves = recorded.recording.waves;
  for (const WaveTrace& wave : waves) {
    const CuId cu{wave.xcd, wave.cu};
    if (std::ranges::count(engine.record.cus, cu) == 0) engine.record.cus.push_back(cu);
  }
  RecordedWaves source(machine, recorded, memory);
  Result result = run_engine(machine, source, engine);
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

std::vector<std::string> memory_assumptions(const Result& predicted, MemoryTiming memory, const Machine& machine) {
  std::vector<std::string> assumptions;
  const bool unknown =
      std::ranges::any_of(predicted.instructions, [](const auto& it) { return it.unknown_addresses > 0; });
  if (unknown)
    assumptions.emplace_back("The trace lacks addresses, so LDS is taken to have no bank conflicts (--launch).");
  if (memory == MemoryTiming::Recorded) {
    assumptions.emplace_back(
        "Vector and scalar memory take as long as in the recording, whatever the caches' settings.");
  } else if (unknown && !machine.memory.l2.always_hits) {
    assumptions.emplace_back(
        "Loads are taken to miss L1 and L2 and to hit the Infinity Cache; nt loads go to HBM and scratch stays in L2.");
  }
  if (machine.memory.instruction_cache.always_hits) assumptions.emplace_back("The instruction cache always hits.");
  return assumptions;
}

/// Nothing has run before a replay. Without addresses, the level that each load hits is assumed.
CacheState cache_state_of(const Result& recorded, MemoryTiming memory, bool has_launch) {
  if (memory == MemoryTiming::Recorded) return recorded.cache_state;
  return has_launch || recorded.cache_state != CacheState::Unknown ? CacheState::Cold : CacheState::Unknown;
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
  std::erase_if(findings, [](const Finding& finding) { return finding.kind == "idle_cus"; });
  for (Finding& finding : findings) {
    if (finding.kind.ends_with("address_unknown")) finding.fix = "Give the kernel's launch file with --launch.";
  }
}

}  // namespace

bool is_trace(const std::filesystem::path& path) { return is_saved_trace(path) || is_thread_trace(path); }

Replay replay(const ReplayRequest& request, const EngineOptions& options) {
  std::optional<Job> job;
  if (!request.launch.empty()) job = prepare({.input = request.launch, .gpu = request.gpu});
  std::string gpu = job ? job->gpu : request.gpu;
  ThreadTrace trace = read_any(request.trace, gpu);
  Replay replay{.memory = request.memory, .measured = std::move(trace.measured)};
  Result& measured = replay.measured;

  // A saved run keeps its machine unless another is asked for.
  std::vector<std::string> settings = gpu.empty() ? measured.settings : std::vector<std::string>{};
  // A thread trace does not say whether an earlier launch left the code in the instruction cache.
  if (measured.gpu_argument.empty()) settings.emplace_back("instruction_cache.always_hits=true");
  if (gpu.empty()) gpu = measured.gpu_argument;
  if (gpu.empty()) gpu = default_product(measured.program->target);
  append(settings, request.settings);
  for (const std::string& name : request.what_ifs) append(settings, what_if_named(name).settings);
  const Machine machine = load_machine(gpu, settings);
  check_fit(machine, measured, request.trace);
  if (measured.gpu_argument.empty()) {
    measured.gpu = machine.name;
    measured.gpu_argument = gpu;
  }
  if (job) take_addresses_from(*job, measured, options);

  Result& predicted = replay.predicted = predict(machine, measured, request.memory, options);
  predicted.gpu_argument = gpu;
  predicted.settings = settings;
  predicted.cache_state = cache_state_of(measured, request.memory, job.has_value());
  append(predicted.assumptions, measured.assumptions);
  append(predicted.assumptions, memory_assumptions(predicted, request.memory, machine));
  summarize(machine, predicted);
  fit_findings_to_trace(predicted.findings);
  set_side_by_side(replay, trace.files);
  return replay;
}

}  // namespace cdnasim
