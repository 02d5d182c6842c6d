#include "ui/options/common_options.h"

#include <limits>

#include <fmt/format.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/support/text.h"

namespace cdnasim::ui {
namespace {

constexpr std::int64_t kMaxU32 = std::numeric_limits<std::uint32_t>::max();
constexpr std::int64_t kMaxThreads = 1024;

std::uint32_t parse_count(std::string_view option, std::string_view text, std::int64_t min, std::int64_t max) {
  const auto value = parse_integer(trim(text));
  if (!value || *value < min || *value > max) {
    throw InputError(fmt::format("{}: expected a whole number from {} to {}, not '{}'", option, min, max, text));
  }
  return *value;
}

Dimensions parse_dimensions(std::string_view option, std::string_view text) {
  const auto parts = split(text, ',');
  if (parts.size() > 3) throw InputError(fmt::format("{}: expected X, X,Y or X,Y,Z, not '{}'", option, text));
  Dimensions dimensions{1, 1, 1};
  for (std::size_t i = 0; i < parts.size(); ++i) dimensions[i] = parse_count(option, parts[i], 1, kMaxU32);
  return dimensions;
}

}  // namespace

std::string chosen_gpu(const CommonOptions& options) {
  return options.request.gpu.empty() ? default_product(kDefaultTarget) : options.request.gpu;
}

Machine chosen_machine(const CommonOptions& options) {
  return load_machine(chosen_gpu(options), options.request.settings);
}

void add_common_options(Command& command, CommonOptions& options, GpuCount gpus) {
  const std::string choices = fmt::format("{}, or a machine file", fmt::join(product_names(), ", "));
  if (gpus == GpuCount::One) {
    command.option("--gpu", "GPU", options.request.gpu, choices);
  } else {
    const auto add = [&](const std::string& list) {
      for (const std::string_view gpu : split(list, ',')) options.gpus.emplace_back(trim(gpu));
    };
    command.parsed("--gpu", "GPU,...", add, choices + "; may be repeated");
  }
  command.suggest("--gpu", product_names());
  command.option("--set", "KEY=VALUE", options.request.settings,
                 "Change a machine value; `cdnasim machine` lists them");
  command.flag("--json", options.report.json, "Print JSON instead of text");
  command.parsed(
      "--threads", "N",
      [&](const std::string& text) { options.run.engine.threads = parse_count("--threads", text, 0, kMaxThreads); },
      "Host threads; one for each core by default. Results do not depend on it");
}

void add_launch_options(Command& command, CommonOptions& options) {
  Request& request = options.request;
  command.option("--kernel", "NAME", request.kernel, "Any unique part of the kernel's plain or mangled name");
  command.parsed(
      "--grid", "X,Y,Z", [&](const std::string& text) { request.grid = parse_dimensions("--grid", text); },
      "Workgroups in the launch");
  command.parsed(
      "--block", "X,Y,Z", [&](const std::string& text) { request.block = parse_dimensions("--block", text); },
      "Threads in a workgroup");
  command.parsed(
      "--lds", "BYTES", [&](const std::string& text) { request.dynamic_lds = parse_count("--lds", text, 0, kMaxU32); },
      "Dynamic LDS for each workgroup");
  command.option("--arg", "ARGUMENT", request.arguments,
                 "The next kernel argument: buffer=f32,count=1024,fill=random or i32=7");
  command.option("-D,--define", "NAME=VALUE", request.defines, "A macro for compiling HIP");
  command.option("-I,--include", "FOLDER", request.include_folders, "A folder of headers for compiling HIP");
  command.parsed(
      "--waves", "N",
      [&](const std::string& text) {
        request.block = Dimensions{kLanes * parse_count("--waves", text, 1, kMaxWavesPerWorkgroup), 1, 1};
      },
      "Waves in a workgroup, instead of --block");
  command.parsed(
      "--trips", "N", [&](const std::string& text) { request.trips = parse_count("--trips", text, 1, kMaxU32); },
      "How often a snippet's loop runs");
  command.option("--register", "REG=EXPR", request.registers,
                 "A snippet's initial register, as a formula of lane and wave: v1=lane*16");
}

void add_run_options(Command& command, CommonOptions& options) {
  command.flag("--values", options.run.values, "Compute all data, not only what timing needs");
  command.switched("--full", [&] { options.run.engine.allow_sampling = false; }, "Time every instruction: no sampling");
  command.option("--what-if", "NAME", options.request.what_ifs, joined(what_if_names()));
  command.suggest("--what-if", what_if_names());
  command.option("--max-instructions", options.run.engine.max_instructions, 1, std::numeric_limits<std::int64_t>::max(),
                 "Stop when one wave has run this many; 10 million by default");
}

}  // namespace cdnasim::ui
