// The commands that set a prediction beside a recording: replay and validate.
#include <fmt/core.h>

#include "sim/formats/saved/perfetto.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/support/text.h"
#include "ui/cli/terminal.h"
#include "ui/options/tool_options.h"

namespace cdnasim::ui {
namespace {

struct ReplayArguments : CommonOptions {
  std::string launch, saved, perfetto;
  std::optional<MemoryTiming> memory;
};

ExitStatus replay_action(ReplayArguments& options, Terminal& terminal) {
  const Request& given = options.request;
  const Replay result = replay({given.input, given.gpu, given.settings, given.what_ifs, options.memory, options.launch},
                               options.run.engine);
  if (!options.saved.empty()) save_trace(options.saved, result.predicted);
  if (!options.perfetto.empty() && !export_perfetto(options.perfetto, result.predicted)) {
    const std::string kept = with_commas(kMaxPerfettoInstructions);
    terminal.print(fmt::format("{} holds the first {} instructions\n", options.perfetto, kept), stderr);
  }
  terminal.print(report_of(result, options.report));
  return ExitStatus::Done;
}

struct ValidateArguments : CommonOptions {
  std::string machine_file;
  ValidationOptions validation;
};

ExitStatus validate_action(ValidateArguments& options, Terminal& terminal) {
  if (options.validation.against.empty()) throw InputError("validate needs --against PATH (see --help)");
  options.validation.run = options.run;
  const ValidationReport report = validate(options.request, options.validation);
  if (!options.machine_file.empty()) write_corrected_machine(report, options.machine_file);
  terminal.print(report_of(report, options.report));
  if (!report.refused.empty()) return ExitStatus::BadInput;
  return report.ok() ? ExitStatus::Done : ExitStatus::Findings;
}

}  // namespace

void add_replay_command(Command& root) {
  Command command = root.add_command("replay", "Time a hardware thread trace or a saved trace again",
                                     "  cdnasim replay ui_output_agent_1_dispatch_4 --gpu mi325x\n"
                                     "  cdnasim replay ui_output_agent_1_dispatch_4 --memory model --all\n"
                                     "  cdnasim replay gemm.cdnatrace --what-if no-lds-conflicts");
  ReplayArguments& options = set_action(command, replay_action);
  command.required("TRACE", options.request.input,
                   "A folder that rocprofv3 --att wrote, or a file that run --trace saved");
  add_memory_option(
      command, options.memory,
      "Predict memory latencies, or use the recording's (the default, unless a change to memory needs the model)");
  command.option("--launch", "FILE", options.launch, "A launch file of the same kernel, to supply addresses");
  add_common_options(command, options);
  command.option("--what-if", "NAME", options.request.what_ifs, "As for run");
  command.suggest("--what-if", what_if_names());
  command.flag("--all", options.report.all, "Show every wave and instruction");
  command.option("--trace", "FILE", options.saved, "Save the prediction for the GUI or compare");
  command.option("--perfetto", "FILE.json", options.perfetto, "Export the prediction for ui.perfetto.dev");
}

void add_validate_command(Command& root) {
  Command command =
      root.add_command("validate", "Set a prediction beside a measurement",
                       "  cdnasim validate transpose.toml --against transpose.json\n"
                       "  cdnasim validate gemm.toml --against run_counter_collection.csv --ignore time_us\n"
                       "  cdnasim validate profile_folder --against 1234_results.db\n"
                       "  cdnasim validate kernels/probes --against results --write-machine mine.toml");
  ValidateArguments& options = set_action(command, validate_action);
  command.required("INPUT", options.request.input,
                   "What `run` takes, a folder of launch files, or a folder of `profile --output`");
  add_validation_options(command, options.validation);
  command.option("--write-machine", "FILE.toml", options.machine_file, "Write the machine as the probes correct it");
  add_common_options(command, options);
  add_launch_options(command, options);
  add_run_options(command, options);
}

}  // namespace cdnasim::ui
