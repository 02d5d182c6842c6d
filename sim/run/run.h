// Loads a launch and runs it. Bad input throws InputError, and a kernel that cannot finish throws KernelFault.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/engine/options.h"
#include "sim/launch/launch.h"
#include "sim/result/result.h"
#include "sim/result/untimed_result.h"
#include "sim/support/error.h"

namespace cdnasim {

struct Machine;
class WaveSource;

/// What to run. Whatever is given here overrides a launch file.
struct Request {
  std::filesystem::path input;  ///< A launch file, a code file or a Triton cache folder.
  std::filesystem::path code;   ///< Runs in place of the launch's code.
  std::string gpu;
  std::vector<std::string> settings;  ///< KEY=VALUE
  std::vector<std::string> what_ifs;
  std::string kernel;
  std::optional<Dimensions> grid;
  std::optional<Dimensions> block;
  std::optional<std::uint32_t> dynamic_lds;
  std::vector<std::string> arguments;  ///< As --arg takes them.
  std::vector<std::string> defines;    ///< NAME=VALUE
  std::vector<std::string> registers;  ///< REGISTER=FORMULA, for a snippet.
  std::optional<std::uint32_t> trips;
  std::vector<std::string> include_folders;  ///< For compiling HIP.
};

/// A request with its files read and its code compiled. Cheap to copy and to change.
struct Job {
  std::string gpu;                    ///< A product or a machine file.
  std::vector<std::string> settings;  ///< With those of the what-ifs.
  std::shared_ptr<const Machine> machine;
  Launch launch;
  std::shared_ptr<const Program> program;

  /// If set, every run times what this makes of the kernel's waves. with_layout sets it.
  std::function<std::unique_ptr<WaveSource>(WaveSource&)> rearrange;
};

struct RunOptions {
  bool values = false;  ///< Compute all data. A buffer with `save` implies it.
  bool save = true;     ///< Write the buffers that the launch asks to save.
  EngineOptions engine;

  /// Called after the run with the contents of each buffer argument, if set. Implies `values`.
  std::function<void(int argument, const std::string& bytes)> on_buffer;
};

/// Of NAME=VALUE, or of NAME, which stands for 1.
Defines parse_defines(const std::vector<std::string>& texts);

/// All that Request::what_ifs may hold.
std::vector<std::string> what_if_names();

Job prepare(const Request& request);

/// A job for each of `gpus`, or the request's own if there are none. HIP is compiled for each. Other code is loaded
/// once, for the first, so a later job's target may differ from its machine's.
std::vector<Job> prepare_for_each(Request request, const std::vector<std::string>& gpus);

/// The same job on a machine with further KEY=VALUE settings.
Job with_settings(Job job, const std::vector<std::string>& settings);

Result simulate(const Job& job, const RunOptions& options = {});

/// Executes every workgroup, on all cores, and times none. Several times faster than simulate.
UntimedResult run_untimed(const Job& job, const RunOptions& options = {});

}  // namespace cdnasim
