#include <limits>
#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "model/machine/machine.h"
#include "sim/tools/check/check.h"
#include "ui/cli/verdict.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {
namespace {

constexpr std::size_t kMostShown = 20;
constexpr std::int64_t kMostWorkgroups = 4096;

struct CheckArguments {
  CommonOptions common;
  std::string input;
  std::int64_t workgroups = CheckOptions{}.workgroups;
  bool waits = false;
  bool all = false;
};

std::vector<int> lines_of(const Program& program, const std::vector<InstructionIndex>& instructions) {
  std::vector<int> lines;
  lines.reserve(instructions.size());
  for (const InstructionIndex index : instructions) lines.push_back(program.instructions[index].line);
  return lines;
}

Json json_of(const Job& job, const CheckReport& report) {
  const Program& program = *job.program;
  Json waits = Json::array();
  for (const WaitUse& wait : report.waits) {
    waits.push_back({{"line", program.instructions[wait.instruction].line},
                     {"counter", wait.counter},
                     {"count", wait.count},
                     {"loosest", wait.loosest ? Json(*wait.loosest) : Json()},
                     {"guards", lines_of(program, wait.guards)}});
  }
  const CheckCoverage& coverage = report.coverage;
  return {{"kernel", program.name},
          {"gpu", job.machine->name},
          {"findings", findings_json(program, report.findings)},
          {"waits", waits},
          {"coverage",
           {{"workgroups", coverage.workgroups},
            {"launch_workgroups", coverage.launch_workgroups},
            {"wave_instructions", coverage.wave_instructions},
            {"lds_accesses", coverage.lds_accesses},
            {"instructions_run", coverage.instructions_run},
            {"instructions", coverage.instructions}}},
          {"assumptions", coverage.gaps}};
}

std::string waits_text(const Program& program, const std::vector<WaitUse>& waits) {
  std::string text = "\n" + heading("   line  wait         loosest  guards lines") + "\n";
  for (const WaitUse& wait : waits) {
    const std::string head = fmt::format("{:>7}  {:<12} {:>7}  ", program.instructions[wait.instruction].line,
                                         fmt::format("{}({})", wait.counter, wait.count),
                                         wait.loosest ? std::to_string(*wait.loosest) : "none");
    text += wrapped(head, fmt::format("{}", fmt::join(lines_of(program, wait.guards), ", ")));
  }
  return text;
}

/// The verdict alone would read as a clean bill for what was never looked at.
std::string headline(const CheckReport& report) {
  const char* caveat =
      report.coverage.unknown_lds_addresses ? "; LDS accesses with unknown addresses were skipped" : "";
  return verdict_text(report.findings) +
         (report.coverage.workgroups.empty() ? "; only wait states were checked" : caveat);
}

std::string text_of(const Job& job, const CheckReport& report, const CheckArguments& options) {
  const Program& program = *job.program;
  std::string text = heading(fmt::format("{} on {}: {}", program.name, job.machine->name, headline(report))) + "\n";
  const std::size_t shown = options.all ? report.findings.size() : std::min(report.findings.size(), kMostShown);
  for (const Finding& finding : std::span(report.findings).first(shown)) {
    const InstructionIndex at = finding.instructions[std::min<std::size_t>(1, finding.instructions.size() - 1)];
    text += finding_text(program.where(at), finding.severity, finding.message, finding.fix);
  }
  if (shown < report.findings.size()) text += fmt::format("\n{} more with --all.\n", report.findings.size() - shown);
  if (options.waits) text += waits_text(program, report.waits);
  text += "\n" + heading("Covered") + "\n" + wrapped("  ", report.coverage.sentence());
  for (const std::string& gap : report.coverage.gaps) text += wrapped("  ", gap);
  return text + wrapped("  ", "Finding no race does not prove the kernel correct.");
}

CheckReport check_with_progress(const Job& job, const CheckArguments& options) try {
  ProgressLine progress;
  return check_kernel(job, {.workgroups = static_cast<int>(options.workgroups),
                            .max_instructions = options.common.run.engine.max_instructions,
                            .progress = progress.callback()});
} catch (const InputError& error) {
  if (options.workgroups == 0 || !job.launch.arguments.empty() || job.program->arguments.empty()) throw;
  throw InputError(fmt::format("{}. With --workgroups 0, wait states are checked without arguments", error.what()));
}

ExitStatus run_check(CheckArguments& options) {
  options.common.request.input = options.input;
  const Job job = prepare(options.common.request);
  const CheckReport report = check_with_progress(job, options);
  options.common.json ? print_json(json_of(job, report)) : print(text_of(job, report, options));
  return status_of(report.findings);
}

}  // namespace

void add_check_command(Command& root) {
  const auto options = std::make_shared<CheckArguments>();
  Command command = root.add_command("check", "Find races and missing wait states",
                                     "  cdnasim check kernels/gemm.toml\n"
                                     "  cdnasim check kernels/loop.s --gpu mi355x --waves 4 --trips 3 --waits");
  command.required("INPUT", options->input, "A launch file, a code file or a Triton cache folder");
  add_common_options(command, options->common);
  add_launch_options(command, options->common);
  command.option(
      "--workgroups", options->workgroups, 0, kMostWorkgroups,
      fmt::format("How many to run, corners and edges first; {} by default. With 0, only wait states are checked",
                  options->workgroups));
  command.option("--max-instructions", options->common.run.engine.max_instructions, 1,
                 std::numeric_limits<std::int64_t>::max(),
                 "Stop when one wave has run this many; 10 million by default");
  command.flag("--waits", options->waits, "List what each wait guards, and its loosest safe value");
  command.flag("--all", options->all, "Show every finding");
  command.action([options] { return run_check(*options); });
}

}  // namespace cdnasim::ui
