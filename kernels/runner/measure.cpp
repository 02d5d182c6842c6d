#include "kernels/runner/measure.h"

#include <optional>
#include <utility>

#include <fmt/core.h>

#include "kernels/runner/device.h"
#include "kernels/runner/device_launch.h"
#include "kernels/runner/module.h"
#include "kernels/runner/profiler.h"
#include "sim/launch/launch_checks.h"
#include "sim/launch/npy.h"
#include "sim/launch/probe.h"
#include "sim/support/files.h"
#include "sim/support/interrupts.h"

namespace cdnasim::runner {
namespace {

namespace fs = std::filesystem;

constexpr int kProfiledLaunches = 3;

void check_runnable(const Launch& launch) {
  for (const char* key : {"registers", "trips"}) {
    if (launch.key_lines.contains(key)) throw launch_error(launch, key, "a snippet cannot run on a GPU");
  }
  for (const char* key : {"grid", "block"}) {
    if (launch.key_lines.contains(key)) continue;
    throw launch_error(launch, key, fmt::format("a launch on a GPU must give its '{}'", key));
  }
  if (!fs::is_regular_file(launch.code)) throw launch_error(launch, "code", "no such file: " + launch.code.string());
}

void prepare_code(const Launch& launch, Measurement& measurement) {
  const TemporaryFolder scratch;
  measurement.code_hash = hash_of_code(launch.code);
#ifdef __HIP_PLATFORM_AMD__
  const BuiltCode built = build_with_rocm(launch, measurement.device, scratch.path());
#else
  const BuiltCode built = build_with_nvcc(launch, measurement.device, scratch.path());
#endif
  const ModuleKernel kernel = choose_kernel(launch, built.kernels);
  fs::copy_file(kernel.file, measurement.code_object());
  measurement.compiler = built.compiler;
  measurement.kernel = kernel.symbol;
  measurement.argument_offsets = lay_out_arguments(launch, kernel.arguments, true, kernel.argument_bytes);
  measurement.argument_bytes = kernel.argument_bytes;
}

void time_launches(const Launch& launch, const MeasureOptions& options, Measurement& measurement) {
  DeviceLaunch device(launch, measurement);
  for (int i = 0; i < measurement.warmups; ++i) device.run();
  for (int i = 0; i < options.repeats; ++i) measurement.samples_us.push_back(device.run());
  for (int argument = 0; argument < std::ssize(launch.arguments); ++argument) {
    const auto& buffer = launch.arguments[argument].buffer;
    const bool readings = argument == kProbeReadings && is_probe(launch);
    if (!buffer || (buffer->save.empty() && !readings && !(options.all_outputs && device.changed(argument)))) continue;
    measurement.outputs.push_back(argument);
    write_npy(measurement.output(argument), buffer->type, device.download(argument));
  }
}

void profile(const Profiler& profiler, const Launch& launch, int device, Measurement& measurement) {
  const fs::path plan = measurement.data_folder.parent_path() / "plan.json";
  write_measurement(plan, measurement);
  const std::vector<std::string> command{fs::read_symlink("/proc/self/exe"), fs::absolute(launch.file),
                                         fmt::format("--device={}", device), "--profiled=" + plan.string()};
  if (!measurement.counters.empty()) {
    profiler.collect_counters(command, measurement.counters, measurement.counters_folder());
  }
  if (measurement.thread_trace && !profiler.collect_thread_trace(command, measurement.trace_folder())) {
    measurement.thread_trace = false;
    measurement.warnings.emplace_back(
        "The thread trace was empty, and is left out. rocprofv3 traces a single CU, which a small grid may not reach.");
  }
}

void save_outputs(const Launch& launch, const Measurement& measurement) {
  for (const int argument : measurement.outputs) {
    const BufferSpec& buffer = *launch.arguments[argument].buffer;
    if (!buffer.save.empty()) write_npy(buffer.save, buffer.type, read_npy(measurement.output(argument), buffer.type));
  }
}

/// The data folder of the measurement that `output` holds now, if this program made it for that file.
std::optional<fs::path> earlier_data(const fs::path& output, const std::string& prefix) {
  if (!fs::is_regular_file(output)) return std::nullopt;
  try {
    fs::path folder = read_measurement(output).data_folder;
    if (folder.filename().string().starts_with(prefix)) return folder;
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

/// The data goes into a folder with a new name, so the file's replacement is the one step that changes anything.
void publish(const fs::path& output, Measurement& measurement) {
  const std::string prefix = output.stem().string() + ".data-";
  const auto earlier = earlier_data(output, prefix);
  const InterruptsHeld held;
  fs::path folder;
  for (int number = 1; folder.empty() || folder == earlier || !fs::create_directories(folder); ++number) {
    folder = output.parent_path() / (prefix + std::to_string(number));
  }
  std::error_code ignored;
  try {
    fs::copy(std::exchange(measurement.data_folder, folder), folder, fs::copy_options::recursive);
    write_measurement(output, measurement);
  } catch (...) {
    fs::remove_all(folder, ignored);
    throw;
  }
  if (earlier) fs::remove_all(*earlier, ignored);
}

}  // namespace

Measurement measure(const fs::path& launch_file, const fs::path& output, const MeasureOptions& options) {
  const Launch launch = read_launch(launch_file);
  check_runnable(launch);
  if (fs::is_other(output)) throw InputError(output, 0, "the output must be a file, as its data goes beside it");
  Measurement measurement = open_device(options.device);
  std::optional<Profiler> profiler;
  if (!options.counters.empty() || options.thread_trace) {
    if (measurement.platform == Platform::Nvidia) throw InputError("counters and thread traces need an AMD GPU");
    profiler.emplace();
  }

  const TemporaryFolder scratch;
  measurement.data_folder = scratch.path() / "data";
  fs::create_directory(measurement.data_folder);
  measurement.launch = record_of(launch);
  measurement.warmups = options.warmups;
  measurement.cold_caches = options.cold_caches;
  measurement.counters = options.counters;
  measurement.thread_trace = options.thread_trace;
  prepare_code(launch, measurement);
  time_launches(launch, options, measurement);
  if (profiler) profile(*profiler, launch, options.device, measurement);
  save_outputs(launch, measurement);
  publish(output, measurement);
  return measurement;
}

void run_profiled(const fs::path& launch_file, const fs::path& plan, int device) {
  open_device(device);
  DeviceLaunch launch(read_launch(launch_file), read_measurement(plan));
  for (int i = 0; i < kProfiledLaunches; ++i) launch.run();
}

}  // namespace cdnasim::runner
