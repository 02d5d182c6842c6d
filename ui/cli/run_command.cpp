#include <cstdio>
#include <memory>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "model/machine/machine.h"
#include "sim/formats/saved/perfetto.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/run/pricing.h"
#include "sim/support/text.h"
#include "ui/cli/report.h"
#include "ui/cli/result_json.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {
namespace {

struct RunArguments : CommonOptions {
  std::string input;
  std::string trace;
  std::string perfetto;
  std::vector<std::string> recorded;
  bool all = false;
  bool annotate = false;
  bool price = false;
};

CuId parse_cu(const std::string& text, const Machine& machine) {
  const auto parts = split(text, ',');
  const auto number = [&](int index) {
    return parts.size() == 2 ? parse_integer(trim(parts[index])).value_or(-1) : -1;
  };
  const auto& [xcds, cus, engines] = machine.device;
  if (number(0) < 0 || number(0) >= xcds || number(1) < 0 || number(1) >= cus) {
    throw InputError(fmt::format("--record: expected XCD,CU from 0,0 to {},{}, not '{}'", xcds - 1, cus - 1, text));
  }
  return {static_cast<int>(number(0)), static_cast<int>(number(1))};
}

std::vector<CuId> cus_to_record(const RunArguments& options, const Machine& machine) {
  if (options.trace.empty() && options.perfetto.empty()) {
    if (!options.recorded.empty()) throw InputError("--record needs --trace or --perfetto");
    return {};
  }
  std::vector<CuId> cus;
  for (const std::string& text : options.recorded) {
    if (const CuId cu = parse_cu(text, machine); std::ranges::count(cus, cu) == 0) cus.push_back(cu);
  }
  if (cus.empty()) cus.emplace_back();
  return cus;
}

Result simulate_with_progress(const RunArguments& options) {
  Request request = options.request;
  request.input = options.input;
  const Job job = prepare(request);
  ProgressLine progress;
  RunOptions run = options.run;
  run.engine.progress = progress.callback();
  run.engine.record.cus = cus_to_record(options, *job.machine);
  Result result = simulate(job, run);
  if (options.price) price_findings(job, result, run);
  return result;
}

void save_recording(const RunArguments& options, const Result& result) {
  if (!options.trace.empty()) save_trace(options.trace, result);
  const bool whole = options.perfetto.empty() || export_perfetto(options.perfetto, result);
  if (!whole || result.recording.truncated) {
    std::fputs("cdnasim: the recording reached its size limit, and holds only the earliest instructions\n", stderr);
  }
}

ExitStatus run(const RunArguments& options) {
  const Result result = simulate_with_progress(options);
  save_recording(options, result);
  if (options.json) {
    print_json(result_json(result));
  } else {
    print(report_text(result, options.all));
    if (options.annotate) print(annotated_listing(result));
  }
  return ExitStatus::Done;
}

}  // namespace

void add_run_command(Command& root) {
  Command command = root.add_command("run", "Simulate a kernel: its time, bank conflicts and stalls",
                                     "  cdnasim run kernels/gemm.toml --gpu mi355x -D SWIZZLE=0\n"
                                     "  cdnasim run kernels/copy.hip --grid 256 --block 256 \\\n"
                                     "      --arg buffer=f32,count=65536 --arg buffer=f32,count=65536 --arg u32=65536\n"
                                     "  cdnasim run kernels/loop.s --waves 4 --trips 100 --register 'v0=lane*16'");
  const auto options = std::make_shared<RunArguments>();
  command.required("INPUT", options->input, "A launch file, a code file or a Triton cache folder");
  add_common_options(command, *options);
  add_launch_options(command, *options);
  add_run_options(command, *options);
  command.flag("--all", options->all, "Show every finding, assumption and counter");
  command.flag("--annotate", options->annotate, "Add each instruction's cycles, main stall and conflicts");
  command.flag("--price", options->price,
               "Run each finding's what-if, and rank the findings by the time that they cost");
  command.option("--trace", "FILE", options->trace,
                 "Save the result and a recording, for cdnasim-gui, replay and compare");
  command.option("--perfetto", "FILE", options->perfetto, "Save the recording as JSON for ui.perfetto.dev");
  command.option("--record", "XCD,CU", options->recorded, "A CU to record; 0,0 by default");
  command.action([options] { return run(*options); });
}

}  // namespace cdnasim::ui
