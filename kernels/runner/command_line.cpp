// Options are parsed by the C library, so that a GPU machine needs one package less.
#include "kernels/runner/command_line.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>
#include <getopt.h>

#include "kernels/runner/device.h"
#include "kernels/runner/measure.h"
#include "kernels/runner/profiler.h"
#include "sim/launch/kernel_name.h"
#include "sim/launch/launch_checks.h"
#include "sim/support/installation.h"
#include "sim/support/interrupts.h"
#include "sim/support/statistics.h"
#include "sim/support/text.h"

namespace cdnasim::runner {
namespace {

namespace fs = std::filesystem;

constexpr int kDone = 0, kBadInput = 2, kKernelFault = 3;
constexpr int kMaxLaunches = 100000;

constexpr std::string_view kHelp = R"(Runs a launch on a GPU and records it for `cdnasim validate`.
Usage: cdnasim-measure LAUNCH [OPTIONS]

  LAUNCH              a launch file, or a folder of them
  -o, --output PATH   the measurement file, or a folder for NAME.json (default: measurements/)
  --device N          which GPU (default: 0)
  --warmup N          launches before the timed ones (default: 3)
  --repeats N         timed launches (default: 20)
  --warm-caches       do not empty the caches before each launch
  --outputs           keep every buffer that the launch changes, not only those with `save`
  --counters          also collect, with rocprofv3, the counters that validate judges
  --counter NAME      also collect this counter; may be repeated
  --thread-trace      also record a thread trace with rocprofv3 (ROCm 7)
  -h, --help, --version

Examples:
  cdnasim-measure kernels/transpose.toml --counters --output transpose.json
  cdnasim-measure kernels/probes --output results
)";

constexpr option kOptions[] = {
    {"output", required_argument, nullptr, 'o'},
    {"device", required_argument, nullptr, 'd'},
    {"warmup", required_argument, nullptr, 'w'},
    {"repeats", required_argument, nullptr, 'r'},
    {"warm-caches", no_argument, nullptr, 'k'},
    {"outputs", no_argument, nullptr, 'O'},
    {"counters", no_argument, nullptr, 'C'},
    {"counter", required_argument, nullptr, 'c'},
    {"thread-trace", no_argument, nullptr, 't'},
    {"profiled", required_argument, nullptr, 'p'},
    {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, 'v'},
    {},
};

struct Arguments {
  fs::path input;
  fs::path output = "measurements/";
  fs::path profiled;
  MeasureOptions options;
};

int whole_number(std::string_view name, int least) {
  const auto value = parse_integer(optarg);
  if (value && *value >= least && *value <= kMaxLaunches) return static_cast<int>(*value);
  throw InputError(fmt::format("--{} takes a whole number from {} to {}, not '{}'", name, least, kMaxLaunches, optarg));
}

/// For the scripts in cmake/completion. --profiled is only for the runner's own use.
void print_completions(std::string_view start) {
  for (const option* known = kOptions; known->name != nullptr && start.starts_with('-'); ++known) {
    const std::string name = fmt::format("--{}", known->name);
    if (known->val != 'p' && name.starts_with(start)) fmt::print("{}\n", name);
  }
}

/// Nothing if the help, the version or completions were all that was asked for.
std::optional<Arguments> parse(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "--complete") {
    print_completions(argc > 2 ? argv[argc - 1] : "");
    return std::nullopt;
  }
  Arguments arguments;
  MeasureOptions& options = arguments.options;
  for (int code = 0; (code = getopt_long(argc, argv, "o:h", kOptions, nullptr)) != -1;) {
    switch (code) {
      case 'o': arguments.output = optarg; break;
      case 'd': options.device = whole_number("device", 0); break;
      case 'w': options.warmups = whole_number("warmup", 0); break;
      case 'r': options.repeats = whole_number("repeats", 1); break;
      case 'k': options.cold_caches = false; break;
      case 'O': options.all_outputs = true; break;
      case 'C': std::ranges::copy(default_counters(), std::back_inserter(options.counters)); break;
      case 'c': options.counters.emplace_back(optarg); break;
      case 't': options.thread_trace = true; break;
      case 'p': arguments.profiled = optarg; break;
      case 'h': fmt::print("{}", kHelp); return std::nullopt;
      case 'v': fmt::print("cdnasim-measure {}\n", version()); return std::nullopt;
      default: throw InputError("see cdnasim-measure --help");
    }
  }
  if (optind != argc - 1) throw InputError("give one launch file or folder; see cdnasim-measure --help");
  counter_passes(options.counters);
  arguments.input = argv[optind];
  return arguments;
}

template <class Action>
int reporting_errors(const std::string& prefix, const Action& action) {
  try {
    return action();
  } catch (const std::exception& error) {
    fmt::print(stderr, "cdnasim-measure: error: {}{}\n", prefix, error.what());
    return dynamic_cast<const KernelFault*>(&error) != nullptr ? kKernelFault : kBadInput;
  }
}

int measure_one(const fs::path& launch, const Arguments& arguments) {
  fs::path output = arguments.output;
  if (launch != arguments.input || !output.has_filename() || fs::is_directory(output)) {
    output /= launch.stem().string() + ".json";
  }
  const Measurement result = measure(launch, output, arguments.options);
  const auto [lowest, highest] = std::ranges::minmax(result.samples_us);
  fmt::print("{} on {} ({}): median {:.2f} us of {} launches, {:.2f} to {:.2f}; wrote {}\n",
             plain_kernel_name(result.kernel), result.device.name, result.device.target, median(result.samples_us),
             result.samples_us.size(), lowest, highest, output.string());
  for (const std::string& warning : result.warnings) fmt::print(stderr, "cdnasim-measure: warning: {}\n", warning);
  if (std::fflush(stdout) != 0) throw InputError("cannot write to standard output");
  return kDone;
}

/// One launch that cannot run does not stop the others.
int measure_folder(const Arguments& arguments) {
  const std::vector<fs::path> launches = launch_files_in(arguments.input);
  if (launches.empty()) throw InputError(arguments.input, 0, "holds no launch files");
  open_device(arguments.options.device);
  int status = kDone;
  for (const fs::path& launch : launches) {
    status = std::max(status,
                      reporting_errors(launch.stem().string() + ": ", [&] { return measure_one(launch, arguments); }));
  }
  return status;
}

}  // namespace

int run_command_line(int argc, char** argv) {
  end_cleanly_on_signals();
  return reporting_errors("", [&] {
    const auto arguments = parse(argc, argv);
    if (!arguments) return kDone;
    if (!arguments->profiled.empty()) {
      run_profiled(arguments->input, arguments->profiled, arguments->options.device);
      return kDone;
    }
    return fs::is_directory(arguments->input) ? measure_folder(*arguments) : measure_one(arguments->input, *arguments);
  });
}

}  // namespace cdnasim::runner
