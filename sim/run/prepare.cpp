// From a request to a job: reads the launch, applies the overrides, and loads the machine and the code.
#include <algorithm>

#include <fmt/format.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/analysis/chains/serialize.h"
#include "sim/exec/start/launch_memory.h"
#include "sim/launch/launch_checks.h"
#include "sim/load/load.h"
#include "sim/run/run.h"
#include "sim/support/hip_source.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// Splits NAME=VALUE. A bare NAME gets `implied`, if there is one.
std::pair<std::string, std::string> assignment(std::string_view option, std::string_view text,
                                               std::optional<std::string> implied = {}) {
  const std::size_t equals = text.find('=');
  const std::string name(trim(text.substr(0, equals)));
  if (name.empty() || (equals == std::string_view::npos && !implied)) {
    throw InputError(fmt::format("{}: expected NAME=VALUE, not '{}'", option, text));
  }
  return {name, equals == std::string_view::npos ? *implied : std::string(trim(text.substr(equals + 1)))};
}

Launch launch_of(const std::filesystem::path& input) {
  return lower_case(input.extension().string()) == ".toml" ? read_unchecked_launch(input) : Launch{.code = input};
}

void override_launch(const Request& request, Launch& launch) {
  // A message about an overridden value must not point at the file's line for it.
  const auto replace = [&](const char* key, auto& field, const auto& value) {
    field = value;
    launch.key_lines.erase(key);
    std::erase_if(launch.placeholders, [&](const Launch::Placeholder& left) { return left.key == key; });
  };
  if (!request.code.empty()) replace("code", launch.code, request.code);
  if (!request.gpu.empty()) replace("gpu", launch.gpu, request.gpu);
  if (!request.kernel.empty()) replace("kernel", launch.kernel, request.kernel);
  if (request.grid) replace("grid", launch.grid, *request.grid);
  if (request.block) replace("block", launch.block, *request.block);
  if (request.dynamic_lds) replace("dynamic_lds", launch.dynamic_lds, *request.dynamic_lds);
  if (request.trips) replace("trips", launch.trips, *request.trips);
  if (!request.arguments.empty()) replace("args", launch.arguments, std::vector<LaunchArgument>{});
  for (const std::string& text : request.arguments) {
    launch.arguments.push_back(parse_argument(text, static_cast<int>(launch.arguments.size())));
  }
  for (const auto& [name, value] : parse_defines(request.defines)) launch.defines[name] = value;
  for (const std::string& text : request.registers) {
    const auto [name, formula] = assignment("--register", text);
    launch.registers[name] = formula;
  }
}

/// Takes from the code what the user left out, and notes what had to be guessed.
void complete_launch(const Request& request, LoadedKernel& loaded, Launch& launch) {
  Program& program = loaded.program;
  for (const BufferSpec& variable : launch.variables) {
    const std::uint64_t address = symbol_of(program, launch, variable).address;
    std::erase_if(program.unset_variables, [&](const UnsetVariable& unset) { return unset.address == address; });
  }
  if (!request.dynamic_lds && !launch.key_lines.contains("dynamic_lds")) launch.dynamic_lds = loaded.hints.dynamic_lds;
  if (!request.block && !launch.key_lines.contains("block")) {
    if (const auto& required = program.descriptor.required_workgroup_size; required[0] > 0) {
      std::ranges::copy(required, launch.block.begin());
    } else if (loaded.hints.block_threads > 0) {
      launch.block[0] = loaded.hints.block_threads;
    } else if (program.descriptor.present) {
      program.assumptions.emplace_back("No block size was given, so a workgroup is one wave (--block).");
    }
  }
  if (!request.grid && !launch.key_lines.contains("grid") && program.descriptor.present) {
    program.assumptions.emplace_back("No grid was given, so the launch is one workgroup (--grid).");
  }
}

/// Adds the settings of those that change the machine. Returns whether MFMA chains are to be serialized.
bool apply_what_ifs(const std::vector<std::string>& asked, std::vector<std::string>& settings) {
  const std::vector<std::string> known = what_if_names();
  bool serialize = false;
  for (const std::string& text : asked) {
    const std::string name = lower_case(text);
    if (std::ranges::count(known, name) == 0) {
      throw InputError(fmt::format("unknown what-if '{}': choose {}", text, fmt::join(known, ", ")));
    }
    if (name == kSerializeMfmaChains) {
      serialize = true;
    } else {
      std::ranges::copy(what_if_named(name).settings, std::back_inserter(settings));
    }
  }
  return serialize;
}

std::shared_ptr<const Machine> machine_of(const Job& job) {
  return std::make_shared<const Machine>(load_machine(job.gpu, job.settings));
}

/// A fault in the code file or GPU that a launch file names is reported at that line.
void check_names_in_file(const Launch& launch) {
  if (std::error_code ignored; launch.key_lines.contains("code") && !std::filesystem::exists(launch.code, ignored)) {
    throw launch_error(launch, "code", fmt::format("no such file: {}", launch.code.string()));
  }
  try {
    if (launch.key_lines.contains("gpu")) load_machine(launch.gpu);
  } catch (const InputError& error) {
    throw launch_error(launch, "gpu", error.what());
  }
}

}  // namespace

Defines parse_defines(const std::vector<std::string>& texts) {
  Defines defines;
  for (const std::string& text : texts) {
    const auto [name, value] = assignment("-D", text, "1");
    defines[name] = value;
  }
  return defines;
}

std::vector<std::string> what_if_names() {
  std::vector<std::string> names;
  for (const WhatIf& what_if : what_ifs()) names.push_back(what_if.name);
  names.emplace_back(kSerializeMfmaChains);
  return names;
}

Job prepare(const Request& request) {
  Job job{.settings = request.settings, .launch = launch_of(request.input)};
  override_launch(request, job.launch);
  check_launch(job.launch);
  check_names_in_file(job.launch);
  const bool serialize = apply_what_ifs(request.what_ifs, job.settings);

  LoadOptions load{
      .kernel = job.launch.kernel, .defines = job.launch.defines, .include_folders = request.include_folders};
  job.gpu = job.launch.gpu;
  if (!job.gpu.empty()) {
    job.machine = machine_of(job);
    load.target = job.machine->target;
  }
  LoadedKernel loaded = load_kernel(job.launch.code, load);
  if (job.gpu.empty()) {
    job.gpu = default_product(loaded.program.target);
    job.machine = machine_of(job);
  }
  complete_launch(request, loaded, job.launch);
  if (serialize) loaded.program = serialize_mfma_chains(std::move(loaded.program));
  job.program = std::make_shared<const Program>(std::move(loaded.program));
  return job;
}

std::vector<Job> prepare_for_each(Request request, const std::vector<std::string>& gpus) {
  if (gpus.empty()) return {prepare(request)};
  std::vector<Job> jobs;
  for (const std::string& gpu : gpus) {
    request.gpu = gpu;
    if (jobs.empty() || is_hip_source(jobs.front().launch.code) || is_llvm_ir(jobs.front().launch.code)) {
      jobs.push_back(prepare(request));
    } else {
      Job& job = jobs.emplace_back(jobs.front());
      job.gpu = gpu;
      job.machine = machine_of(job);
    }
  }
  return jobs;
}

Job with_settings(Job job, const std::vector<std::string>& settings) {
  job.settings.insert(job.settings.end(), settings.begin(), settings.end());
  job.machine = machine_of(job);
  return job;
}

}  // namespace cdnasim
