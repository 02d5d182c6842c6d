#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/formats/saved/perfetto.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"
#include "sim/tools/replay/replay.h"
#include "ui/cli/output.h"
#include "ui/options/common_options.h"
#include "ui/options/memory_option.h"

namespace cdnasim::ui {
namespace {

constexpr std::size_t kRowsShown = 16;

struct ReplayOptions {
  CommonOptions common;
  std::string trace, launch, saved, perfetto;
  MemoryTiming memory = MemoryTiming::Model;
  bool all = false;
};

Json replay_json(const Replay& replay, MemoryTiming memory) {
  const Program& program = *replay.predicted.program;
  Json waves = Json::array();
  for (const ReplayedWave& wave : replay.waves) {
    waves.push_back(
        {{"file", wave.file}, {"measured_cycles", wave.measured_cycles}, {"predicted_cycles", wave.predicted_cycles}});
  }
  Json instructions = Json::array();
  for (const ReplayedInstruction& line : replay.instructions) {
    instructions.push_back({{"line", program.instructions[line.instruction].line},
                            {"text", program.instructions[line.instruction].text},
                            {"source", program.source_of(line.instruction)},
                            {"executions", line.executions},
                            {"measured_cycles", line.measured_cycles},
                            {"predicted_cycles", line.predicted_cycles}});
  }
  return {{"kernel", program.name},
          {"gpu", replay.predicted.gpu},
          {"memory", name_of(memory)},
          {"cache_state", name_of(replay.predicted.cache_state)},
          {"noise", replay.predicted.noise},
          {"measured_cycles", replay.mean_measured_cycles},
          {"predicted_cycles", replay.mean_predicted_cycles},
          {"error", replay.error},
          {"overlap", replay.overlap},
          {"waves", waves},
          {"instructions", instructions},
          {"assumptions", replay.predicted.assumptions}};
}

void print_omitted(std::size_t shown, std::size_t rows) {
  if (rows > shown) print(fmt::format("  and {} more (--all)\n", with_commas(static_cast<std::int64_t>(rows - shown))));
}

void print_waves(const Replay& replay, std::size_t shown) {
  print(heading(fmt::format("\n{:<28}{:>12}{:>12}{:>9}\n", "Wave", "measured", "predicted", "error")));
  for (std::size_t i = 0; i < std::min(shown, replay.waves.size()); ++i) {
    const auto& [file, measured, predicted] = replay.waves[i];
    const double error = static_cast<double>(predicted - measured) / static_cast<double>(std::max<Cycle>(measured, 1));
    print(fmt::format("  {:<26}{:>12}{:>12}{:>+8.1f}%\n", file, with_commas(measured), with_commas(predicted),
                      100 * error));
  }
  print_omitted(shown, replay.waves.size());
}

void print_instructions(const Replay& replay, std::size_t shown, bool in_order) {
  std::vector<ReplayedInstruction> lines = replay.instructions;
  if (!in_order)
    rank_by(lines, [](const auto& line) { return std::abs(line.predicted_cycles - line.measured_cycles); });
  print(heading(in_order ? "\nInstructions" : "\nLargest differences") + ", in cycles for each execution\n");
  print(fmt::format("{:>7}{:>11}{:>11}{:>11}{:>9}  instruction\n", "line", "runs", "measured", "predicted", "of wave"));
  const double total = std::max(replay.mean_measured_cycles * static_cast<double>(replay.waves.size()), 1.0);
  for (std::size_t i = 0; i < std::min(shown, lines.size()); ++i) {
    const ReplayedInstruction& line = lines[i];
    const Instruction& instruction = replay.predicted.program->instructions[line.instruction];
    const auto each = [&](Cycle cycles) { return static_cast<double>(cycles) / static_cast<double>(line.executions); };
    print(fmt::format("{:>7}{:>11}{:>11.1f}{:>11.1f}{:>+8.1f}%  {:.49}\n", instruction.line,
                      with_commas(line.executions), each(line.measured_cycles), each(line.predicted_cycles),
                      100 * static_cast<double>(line.predicted_cycles - line.measured_cycles) / total,
                      instruction.text));
  }
  print_omitted(shown, lines.size());
}

void print_replay(const Replay& replay, const ReplayOptions& options) {
  print(heading(fmt::format("{:.60} on {}", replay.predicted.program->name, replay.predicted.gpu)) +
        fmt::format(", {} waves, --memory {}\n", replay.waves.size(), name_of(options.memory)));
  print(fmt::format("  mean wave  {} cycles measured, {} predicted ({:+.1f}%)\n",
                    with_commas(std::llround(replay.mean_measured_cycles)),
                    with_commas(std::llround(replay.mean_predicted_cycles)), 100 * replay.error));
  print(fmt::format("  overlap    {:.2f} (1 if every instruction took the measured time)\n", replay.overlap));
  print(fmt::format("  caches     {} at the start\n", name_of(replay.predicted.cache_state)));
  const std::size_t shown = options.all ? std::numeric_limits<std::size_t>::max() : kRowsShown;
  print_waves(replay, shown);
  print_instructions(replay, shown, options.all);
  print(heading("\nAssumptions\n"));
  for (const std::string& assumption : replay.predicted.assumptions) print(wrapped("  - ", assumption));
}

ExitStatus run_replay(const ReplayOptions& options) {
  const Request& request = options.common.request;
  const Replay result = [&] {
    ProgressLine progress;
    EngineOptions engine = options.common.run.engine;
    engine.progress = progress.callback();
    return replay({options.trace, request.gpu, request.settings, request.what_ifs, options.memory, options.launch},
                  engine);
  }();
  if (!options.saved.empty()) save_trace(options.saved, result.predicted);
  if (!options.perfetto.empty() && !export_perfetto(options.perfetto, result.predicted)) {
    fmt::print(stderr, "{} holds the first {} instructions\n", options.perfetto, with_commas(kMaxPerfettoInstructions));
  }
  if (options.common.json) {
    print_json(replay_json(result, options.memory));
  } else {
    print_replay(result, options);
  }
  return ExitStatus::Done;
}

}  // namespace

void add_replay_command(Command& root) {
  const auto options = std::make_shared<ReplayOptions>();
  Command command = root.add_command("replay", "Time a hardware thread trace or a saved trace again",
                                     "  cdnasim replay ui_output_agent_1_dispatch_4 --gpu mi325x\n"
                                     "  cdnasim replay ui_output_agent_1_dispatch_4 --memory recorded --all\n"
                                     "  cdnasim replay gemm.cdnatrace --what-if no-lds-conflicts");
  command.required("TRACE", options->trace, "A folder that rocprofv3 --att wrote, or a file that run --trace saved");
  command.parsed(
      "--memory", "model|recorded", [options](const std::string& name) { options->memory = memory_named(name); },
      "Predict how long memory takes (default), or take that from the recording");
  command.option("--launch", "FILE", options->launch, "A launch file of the same kernel, to supply addresses");
  add_common_options(command, options->common);
  command.option("--what-if", "NAME", options->common.request.what_ifs, "As for run");
  command.suggest("--memory", {"model", "recorded"});
  command.suggest("--what-if", what_if_names());
  command.flag("--all", options->all, "Show every wave and instruction");
  command.option("--trace", "FILE", options->saved, "Save the prediction for the GUI or compare");
  command.option("--perfetto", "FILE.json", options->perfetto, "Export the prediction for ui.perfetto.dev");
  command.action([options] { return run_replay(*options); });
}

}  // namespace cdnasim::ui
