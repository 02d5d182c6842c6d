// The commands that run launches: run, check, compare and study.
#include <limits>

#include <fmt/format.h>

#include "sim/formats/saved/perfetto.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/run/pricing.h"
#include "sim/support/files.h"
#include "sim/support/text.h"
#include "ui/cli/program_commands.h"

namespace cdnasim::ui {
namespace {

constexpr std::int64_t kMillion = 1'000'000;

struct RunArguments : CommonOptions {
  std::string trace, perfetto, page;
  std::vector<std::string> recorded;
  bool price = false;
};

CuId parse_cu(const std::string& text, const Machine& machine) {
  const auto parts = split(text, ',');
  const auto number = [&](int at) { return parts.size() == 2 ? parse_integer(trim(parts[at])).value_or(-1) : -1; };
  const auto& [xcds, cus, engines] = machine.device;
  if (number(0) < 0 || number(0) >= xcds || number(1) < 0 || number(1) >= cus)
    throw InputError(fmt::format("--record: expected XCD,CU from 0,0 to {},{}, not '{}'", xcds - 1, cus - 1, text));
  return {static_cast<int>(number(0)), static_cast<int>(number(1))};
}

/// What the kernel prints comes before the report, or before the message of a fault. JSON has a key for it.
Result simulate_and_print(const Job& job, const RunArguments& options, Terminal& terminal) {
  const auto print = [&](const std::string& text, std::FILE* stream) {
    if (!text.empty()) terminal.print(text.ends_with('\n') ? text : text + "\n", stream);
  };
  try {
    Result result = simulate(job, options.run);
    if (!options.report.json) print(result.device_output, stdout);
    return result;
  } catch (const KernelFault& fault) {
    print(fault.device_output, options.report.json ? stderr : stdout);
    std::fflush(stdout);
    throw;
  }
}

ExitStatus run_action(RunArguments& options, Terminal& terminal) {
  check_page_name(options.page);
  const Job job = prepare(options.request);
  const bool records = !options.trace.empty() || !options.perfetto.empty();
  if (!records && !options.recorded.empty()) throw InputError("--record needs --trace or --perfetto");
  std::vector<CuId>& cus = options.run.engine.record.cus;
  for (const std::string& text : options.recorded) {
    if (const CuId cu = parse_cu(text, *job.machine); std::ranges::count(cus, cu) == 0) cus.push_back(cu);
  }
  if ((records || !options.page.empty()) && cus.empty()) cus.emplace_back();
  if (!records) options.run.engine.record.max_events = 0;

  Result result = simulate_and_print(job, options, terminal);
  if (options.price || !options.page.empty()) price_findings(job, result, options.run);
  if (!options.page.empty()) write_file(options.page, html_report(result));
  if (!options.trace.empty()) save_trace(options.trace, result);
  const bool whole = options.perfetto.empty() || export_perfetto(options.perfetto, result);
  if (!whole || (records && result.recording.truncated))
    terminal.print("cdnasim: the recording reached its size limit, and holds only the earliest instructions\n", stderr);
  terminal.print(report_of(result, options.report));
  return ExitStatus::Done;
}

struct CheckArguments : CommonOptions {
  std::string input;
  std::vector<std::string> command;
  std::int64_t workgroups = CheckOptions{}.workgroups;
  std::int64_t budget_millions = CheckOptions{}.budget / kMillion;
};

ExitStatus check_action(CheckArguments& options, Terminal& terminal) {
  if (!options.command.empty()) {
    if (!options.input.empty()) options.command.insert(options.command.begin(), options.input);
    const ProfileOptions checking{.check = true,
                                  .check_workgroups = static_cast<int>(options.workgroups),
                                  .check_budget = options.budget_millions * kMillion};
    return run_program({.command = options.command, .options = checking}, options, terminal);
  }
  if (options.input.empty()) throw InputError("INPUT is required, or a program after -- (see --help)");
  options.request.input = options.input;
  const Job job = prepare(options.request);
  try {
    const CheckReport check = check_kernel(job, {.workgroups = static_cast<int>(options.workgroups),
                                                 .max_instructions = options.run.engine.max_instructions,
                                                 .progress = options.run.engine.progress,
                                                 .budget = options.budget_millions * kMillion});
    terminal.print(report_of(job, check, options.report));
    return check.clean() ? ExitStatus::Done : ExitStatus::Findings;
  } catch (const InputError& error) {
    if (options.workgroups == 0 || !job.launch.arguments.empty() || job.program->arguments.empty()) throw;
    throw InputError(fmt::format("{}. With --workgroups 0, wait states are checked without arguments", error.what()));
  }
}

struct CompareArguments : CommonOptions {
  Request b_only;
  std::string page;
};

ExitStatus compare_action(CompareArguments& options, Terminal& terminal) {
  check_page_name(options.page);
  if (options.gpus.size() > (options.b_only.gpu.empty() ? 2 : 1))
    throw InputError("compare takes at most two GPUs: one for A and one for B");
  Request a = options.request, b = options.request;
  if (!options.gpus.empty()) {
    a.gpu = options.gpus.front();
    b.gpu = options.gpus.back();
  }
  b.input = options.b_only.input;
  if (!options.b_only.gpu.empty()) b.gpu = options.b_only.gpu;
  for (const auto list : {&Request::settings, &Request::what_ifs, &Request::defines})
    std::ranges::copy(options.b_only.*list, std::back_inserter(b.*list));
  const bool for_page = !options.page.empty();
  if (for_page) options.run.engine.record = {.cus = {CuId{}}, .max_events = 0};
  const ComparedRun first = compared_run(a, options.run), second = compared_run(b, options.run);
  if (for_page) write_file(options.page, html_report(first.result, second.result, first.input, second.input));
  terminal.print(report_of(first, second, options.report));
  return ExitStatus::Done;
}

struct StudyArguments : CommonOptions {
  std::filesystem::path study;
  std::string chart;
};

ExitStatus study_action(StudyArguments& options, Terminal& terminal) {
  const std::vector<FilledTable> tables = run_study(read_study(options.study), options.request, options.run);
  if (!options.chart.empty()) write_file(options.chart, chart_svg(tables.front()));
  terminal.print(report_of(tables, options.report));
  return ExitStatus::Done;
}

}  // namespace

void add_run_command(Command& root) {
  Command command = root.add_command("run", "Simulate a kernel: its time, bank conflicts and stalls",
                                     "  cdnasim run kernels/gemm.toml --gpu mi355x -D SWIZZLE=0\n"
                                     "  cdnasim run kernels/copy.hip --grid 256 --block 256 \\\n"
                                     "      --arg buffer=f32,count=65536 --arg buffer=f32,count=65536 --arg u32=65536\n"
                                     "  cdnasim run kernels/loop.s --waves 4 --trips 100 --register 'v0=lane*16'");
  RunArguments& options = set_action(command, run_action);
  command.required("INPUT", options.request.input, "A launch file, a code file or a Triton cache folder");
  add_common_options(command, options);
  add_launch_options(command, options);
  add_run_options(command, options);
  command.flag("--all", options.report.all, "Show every finding, assumption and counter");
  command.flag("--annotate", options.report.annotate, "Add each instruction's cycles, main stall and conflicts");
  command.flag("--price", options.price,
               "Run each finding's what-if, and rank the findings by the time that they cost");
  command.option("--report", "FILE", options.page, "Write one HTML page with the priced findings, charts and source");
  command.option("--trace", "FILE", options.trace,
                 "Save the result and a recording, for cdnasim-gui, replay and compare");
  command.option("--perfetto", "FILE", options.perfetto, "Save the recording as JSON for ui.perfetto.dev");
  command.option("--record", "XCD,CU", options.recorded, "A CU to record; 0,0 by default");
}

void add_check_command(Command& root) {
  Command command = root.add_command("check", "Find races, unset values, stray accesses and missing wait states",
                                     "  cdnasim check kernels/gemm.toml\n"
                                     "  cdnasim check -- ./my_program --size 1024\n"
                                     "  cdnasim check kernels/loop.s --gpu mi355x --waves 4 --trips 3 --waits");
  CheckArguments& options = set_action(command, check_action);
  command.option("INPUT", "", options.input, "A launch file, a code file or a Triton cache folder; or -- PROGRAM");
  command.trailing(options.command);
  add_common_options(command, options);
  add_launch_options(command, options);
  command.option("--workgroups", options.workgroups, 0, options.workgroups,
                 "Run only this many, corners and edges first. With 0, only wait states are checked");
  command.option("--budget", options.budget_millions, 1, kMillion,
                 fmt::format("Start no workgroup after this many million wave instructions; {} by default",
                             options.budget_millions));
  command.option("--max-instructions", options.run.engine.max_instructions, 1, std::numeric_limits<std::int64_t>::max(),
                 "Stop when one wave has run this many; 10 million by default");
  command.flag("--waits", options.report.waits, "List what each wait guards, and its loosest safe value");
  command.flag("--all", options.report.all, "Show every finding");
}

void add_compare_command(Command& root) {
  Command command =
      root.add_command("compare", "Say which of two runs is faster, and why, by cause and by line",
                       "  cdnasim compare before.s after.s\n"
                       "  cdnasim compare before.cdnatrace gemm.toml\n"
                       "  cdnasim compare kernels/transpose.toml kernels/transpose.toml --b-define PITCH=33");
  CompareArguments& options = set_action(command, compare_action);
  command.required("A", options.request.input, "Anything that run takes, a saved trace or a thread-trace folder");
  command.required("B", options.b_only.input, "The same");
  add_common_options(command, options, GpuCount::Several);
  add_launch_options(command, options);
  add_run_options(command, options);
  command.option("--b-gpu", "GPU", options.b_only.gpu, "As --gpu, for B alone");
  command.option("--b-set", "KEY=VALUE", options.b_only.settings, "As --set, for B alone");
  command.option("--b-what-if", "NAME", options.b_only.what_ifs, "As --what-if, for B alone");
  command.option("--b-define", "NAME=VALUE", options.b_only.defines, "As --define, for B alone");
  command.option("--report", "FILE", options.page, "Write one HTML page with both sides");
  command.suggest("--b-gpu", product_names());
  command.suggest("--b-what-if", what_if_names());
  command.flag("--all", options.report.all, "Show every line that differs, even within the noise");
}

void add_study_command(Command& root) {
  Command command = root.add_command("study", "Run the variants of a launch and tabulate them",
                                     "  cdnasim study force_cache\n"
                                     "  cdnasim study my/study.toml --gpu mi355x --chart study.svg");
  StudyArguments& options = set_action(command, study_action);
  command.required("STUDY", options.study, "A study file, or one of " + joined(shipped_studies()));
  command.suggest("STUDY", shipped_studies());
  command.option("--chart", "FILE", options.chart, "Draw the first table as an SVG bar chart");
  add_common_options(command, options);
}

}  // namespace cdnasim::ui
