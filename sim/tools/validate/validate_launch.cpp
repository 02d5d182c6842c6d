#include "sim/tools/validate/validate_launch.h"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/formats/thread_trace/thread_trace.h"
#include "sim/launch/kernel_name.h"
#include "sim/launch/npy.h"
#include "sim/launch/probe.h"
#include "sim/support/statistics.h"
#include "sim/support/text.h"
#include "sim/tools/validate/dispatches.h"
#include "sim/tools/validate/measured_gpu.h"
#include "sim/tools/validate/outputs.h"
#include "sim/tools/validate/trace_rows.h"

namespace cdnasim::validation {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& file, std::string_view extension) {
  return lower_case(file.extension().string()) == extension;
}

/// The launch as its file gives it, before anything is compiled.
Launch stated_launch(const Request& request) {
  Launch launch =
      has_extension(request.input, ".toml") ? read_unchecked_launch(request.input) : Launch{.code = request.input};
  if (!request.gpu.empty()) launch.gpu = request.gpu;
  return launch;
}

void describe(const Job& job, const Request& request, Validation& validation) {
  validation.launch = request.input.stem().string();
  validation.kernel = job.program->name;
  validation.gpu = job.machine->name;
  validation.gpu_argument = job.gpu;
  validation.settings = job.settings;
}

/// The simulator's outputs must not replace those of the GPU.
RunOptions without_saving(RunOptions run) {
  run.save = false;
  return run;
}

Job with_warm_caches(const Job& job) { return with_settings(job, what_if_named("warm-caches").settings); }

/// A profiler does not say what the caches held, so unless the user does, both states are predicted. The cold one is
/// judged, unless it fails and the warm one passes.
Validation judge_cold_and_warm(const Job& job, const ValidationOptions& options, const Validation& described,
                               const std::function<void(const Result&, const Prediction&, Validation&)>& add) {
  std::optional<double> lanes;
  const auto judge = [&](const Job& variant) {
    Validation validation = described;
    const Result result = simulate(variant, without_saving(options.run));
    validation.cache_state = result.cache_state;
    Prediction prediction = prediction_of(variant, result, options.run);
    prediction.active_lanes = [&, find = prediction.active_lanes] { return lanes ? lanes : (lanes = find()); };
    add(result, prediction, validation);
    check_names(prediction, options, validation);
    return validation;
  };
  Validation cold = judge(job);
  if (cold.cache_state == CacheState::Warm) return cold;
  const Validation warm = judge(with_warm_caches(job));
  Validation chosen = !cold.ok() && warm.ok() ? warm : cold;
  for (ValidationRow& row : chosen.rows) {
    if (const ValidationRow* own = cold.row(row.name)) row.predicted_cold = own->predicted;
    if (const ValidationRow* own = warm.row(row.name)) row.predicted_warm = own->predicted;
  }
  return chosen;
}

Validation against_profile(Request request, const ValidationOptions& options) {
  Job job = prepare(request);
  const ProfiledLaunch profiled = find_dispatches(options.against, job, options.dispatch);
  Validation validation{.source = profiled.source, .warnings = profiled.warnings};
  if (!profiled.device.target.empty()) {
    request.gpu = gpu_for(profiled.device, job.launch.gpu, options.against);
    if (request.gpu != job.gpu) job = prepare(request);
  }
  describe_device(profiled.device, *job.machine, validation);
  describe(job, request, validation);
  return judge_cold_and_warm(job, options, validation,
                             [&](const Result&, const Prediction& prediction, Validation& judged) {
                               add_rows(profiled.samples, prediction, options, judged);
                             });
}

Validation against_thread_trace(const Request& request, const ValidationOptions& options) {
  const Job job = prepare(request);
  const Result traced = read_thread_trace(options.against, job.machine->target).measured;
  check_same_code(traced, job, options.against);
  Validation validation{.source = fmt::format("thread trace of {} waves", traced.recording.waves.size())};
  validation.warnings.emplace_back("A thread trace records neither its GPU nor its grid, so those are not checked.");
  describe(job, request, validation);
  return judge_cold_and_warm(job, options, validation,
                             [&](const Result& result, const Prediction&, Validation& judged) {
                               add_trace_rows(traced, result, options, judged);
                             });
}

/// The job that the GPU ran. Another compiler gives other instructions, so it takes the measured code object.
Job measured_job(Request request, const Measurement& measurement, const fs::path& file, Validation& validation) {
  const Launch stated = stated_launch(request);
  if (hash_of_code(stated.code) != measurement.code_hash) {
    throw InputError(file, 0,
                     fmt::format("this is a measurement of another kernel: the code of {} that was measured is not "
                                 "what {} holds now",
                                 plain_kernel_name(measurement.kernel), stated.code.string()));
  }
  if (measurement.platform != Platform::Nvidia) {
    request.gpu = gpu_for(measurement.device, stated.gpu, file);
    if (fs::exists(measurement.code_object())) {
      request.code = measurement.code_object();
    } else {
      validation.warnings.push_back(
          fmt::format("{} is missing, so the code is built again, perhaps to other instructions.",
                      measurement.code_object().string()));
    }
  }
  Job job = prepare(request);
  if (plain_kernel_name(job.program->symbol) != plain_kernel_name(measurement.kernel)) {
    throw InputError(file, 0,
                     fmt::format("this is a measurement of another kernel: {}, not {}",
                                 plain_kernel_name(measurement.kernel), job.program->name));
  }
  if (const std::string cause = difference(measurement.launch, record_of(job.launch)); !cause.empty()) {
    throw InputError(file, 0, "this is a measurement of another launch: " + cause);
  }
  return job;
}

std::string measured_output(const Measurement& measurement, const Job& job, int argument) {
  const auto& arguments = job.launch.arguments;
  const fs::path file = measurement.output(argument);
  if (argument < 0 || argument >= std::ssize(arguments) || !arguments[argument].buffer) {
    throw InputError(file, 0, "is listed as an output, but the launch has no such buffer");
  }
  std::string bytes = read_npy(file, arguments[argument].buffer->type);
  if (bytes.size() != arguments[argument].buffer->bytes()) throw InputError(file, 0, "is not of the buffer's size");
  return bytes;
}

/// Simulates, and compares each output that the measurement kept.
Result simulate_with_outputs(const Job& job, const Measurement& measurement, const ValidationOptions& options,
                             Validation& validation) {
  std::map<int, std::string> measured;
  for (const int argument : measurement.outputs) {
    if (!is_probe(job.launch)) measured[argument] = measured_output(measurement, job, argument);
  }
  RunOptions run = without_saving(options.run);
  if (measured.empty()) return simulate(job, run);
  run.on_buffer = [&](int argument, const std::string& bytes) {
    if (!measured.contains(argument)) return;
    const BufferSpec& buffer = *job.launch.arguments[argument].buffer;
    OutputComparison& output =
        validation.outputs.emplace_back(compare_output(buffer.type, bytes, measured[argument], options));
    output.argument = argument;
    output.name = (buffer.save.empty() ? measurement.output(argument) : buffer.save).filename().string();
  };
  return simulate(job, run);
}

void add_measured_trace(const Job& job, const Measurement& measurement, const SampleTable& samples,
                        const Result& result, const ValidationOptions& options, Validation& validation) {
  try {
    Result traced = read_thread_trace(measurement.trace_folder(), job.machine->target).measured;
    std::erase_if(traced.counters,
                  [&](const auto& one) { return one.first != "SQ_WAVES" && samples.contains(one.first); });
    add_trace_rows(traced, result, options, validation);
  } catch (const InputError& error) {
    validation.warnings.push_back(fmt::format("The thread trace is left out. {}", error.what()));
  }
}

/// The times, counters and trace of an AMD GPU.
void add_timing(const Job& job, const Measurement& measurement, const Result& result, ValidationOptions options,
                Validation& validation) {
  SampleTable samples;
  if (!measurement.counters.empty()) samples = find_dispatches(measurement.counters_folder(), job, {}).samples;
  samples.erase(kTime);
  if (!measurement.samples_us.empty()) samples[kTime].values = measurement.samples_us;
  if (measurement.cold_caches && result.cache_state == CacheState::Warm) {
    validation.warnings.emplace_back("The GPU ran with cold caches, and the simulator was asked for warm ones.");
  }
  if (is_probe(job.launch)) options.ignored.push_back(kTime);  // It is judged by the values that it finds.
  add_rows(samples, prediction_of(job, result, options.run), options, validation);
  if (measurement.thread_trace) add_measured_trace(job, measurement, samples, result, options, validation);
}

MeasuredProbe measured_probe(const Job& job, const Measurement& measurement, const fs::path& file) {
  if (measurement.samples_us.empty()) throw InputError(file, 0, "holds no launch of the probe");
  if (!measurement.cold_caches) throw InputError(file, 0, "probes must be measured without --warm-caches");
  const Probe probe = read_probe(job.launch);
  return {job, probe, readings_in(job, measured_output(measurement, job, kProbeReadings)),
          median(measurement.samples_us)};
}

Validation against_measurement(const Request& request, const ValidationOptions& options,
                               std::optional<MeasuredProbe>& probe) {
  const Measurement measurement = read_measurement(options.against);
  Validation validation{.source = fmt::format("cdnasim-measure, {} launches", measurement.samples_us.size()),
                        .hardware = measurement.platform != Platform::StandIn,
                        .warnings = measurement.warnings};
  const Job job = measured_job(request, measurement, options.against, validation);
  describe(job, request, validation);
  describe_device(measurement.device, *job.machine, validation);
  if (is_probe(job.launch) && measurement.platform != Platform::Amd)
    throw InputError(options.against, 0, "a probe says nothing unless an AMD GPU ran it");
  if (is_probe(job.launch)) {
    probe = measured_probe(job, measurement, options.against);
    if (!probe->has_readings()) validation.warnings.emplace_back("The probe took no readings on this target.");
    // All of it would take too long to simulate.
    if (probe->probe.simulated_duration > 0) return validation;
  }
  const bool warm = measurement.platform == Platform::Amd && !measurement.cold_caches;
  const Result result = simulate_with_outputs(warm ? with_warm_caches(job) : job, measurement, options, validation);
  validation.cache_state = result.cache_state;
  if (measurement.platform == Platform::Amd) {
    add_timing(job, measurement, result, options, validation);
  } else {
    const std::string reason = validation.hardware
                                   ? "An NVIDIA GPU's times say nothing about CDNA"
                                   : "This file was simulated on cdnasim's stand-in for HIP, and is not from hardware";
    if (validation.outputs.empty()) throw InputError(options.against, 0, reason + ", and it holds no saved output.");
    validation.warnings.push_back(reason + ", so only outputs are compared.");
  }
  check_names(prediction_of(job, result, options.run), options, validation);
  return validation;
}

}  // namespace

Validation validate_launch(const Request& request, const ValidationOptions& options,
                           std::optional<MeasuredProbe>& probe) {
  const bool measurement = has_extension(options.against, ".json") && !fs::is_directory(options.against);
  const bool trace = !measurement && is_thread_trace(options.against);
  if (options.dispatch && (measurement || trace))
    throw InputError("--dispatch chooses among a profiler's dispatches only");
  Validation validation = measurement ? against_measurement(request, options, probe)
                          : trace     ? against_thread_trace(request, options)
                                      : against_profile(request, options);
  if (validation.rows.empty() && validation.outputs.empty() && !probe) {
    throw InputError(
        options.against, 0,
        fmt::format("holds nothing to compare: no usable time, and no counter that is modelled{}",
                    validation.unmodelled.empty() ? "" : " (it has " + validation.unmodelled.front() + ")"));
  }
  return validation;
}

}  // namespace cdnasim::validation
