// The commands that run a whole HIP program: profile, and check with one.
#include "ui/cli/program_commands.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>
#include <unistd.h>

#include "sim/support/files.h"
#include "sim/support/interrupts.h"
#include "sim/support/text.h"

namespace cdnasim::ui {
namespace {

struct ProfileArguments : CommonOptions {
  std::string source, output, page;
  std::vector<std::string> command;
};

ExitStatus profile_action(ProfileArguments& options, Terminal& terminal) {
  check_page_name(options.page);
  if (!options.source.empty()) options.command.insert(options.command.begin(), options.source);
  if (options.command.empty()) throw InputError("give a program after --, or a HIP source file that has main");
  return run_program({.command = options.command, .output = options.output}, options, terminal, options.page);
}

}  // namespace

void check_page_name(const std::string& page) {
  const std::string name = lower_case(page);
  if (!name.empty() && !name.ends_with(".html") && !name.ends_with(".htm"))
    throw InputError(page, 0, "--report writes a page, so its name must end in .html");
}

ExitStatus run_program(ProfileRequest request, const CommonOptions& options, Terminal& terminal,
                       const std::string& page) {
  if (const Request& given = options.request; given.grid || given.block || given.dynamic_lds || given.trips ||
                                              !given.arguments.empty() || !given.registers.empty())
    throw InputError("a program makes its own launches, so it takes no grid, block or arguments");
  request.options.gpu = options.request.gpu;
  request.options.settings = options.request.settings;
  request.options.kernel = options.request.kernel;
  request.options.show_progress = is_terminal(STDERR_FILENO);
  request.options.hold_device_output = options.report.json;
  request.options.threads = options.run.engine.threads;
  request.options.max_instructions = options.run.engine.max_instructions;
  request.defines = options.request.defines;
  request.include_folders = options.request.include_folders;
  // Until the program has started there is nothing to report, so an interrupt strikes at once.
  std::optional<InterruptDeferred> deferred;
  request.keep_going = [&](std::int64_t) {
    if (!deferred) deferred.emplace();
    return !InterruptDeferred::noted();
  };

  const Profile profile = profile_program(request);
  // The program's own output may not end its line.
  terminal.print((options.report.json ? "\n" : "") + report_of(profile, options.report));
  std::fflush(stdout);
  if (!page.empty()) write_file(page, html_report(profile));
  if (!profile.error.empty()) terminal.print(fmt::format("cdnasim: error: {}\n", profile.error), stderr);
  if (profile.exit_status != 0) return static_cast<ExitStatus>(profile.exit_status);
  if (profile.launches.empty() && profile.untimed_launches > 0)
    throw InputError(fmt::format("no kernel that the program launched has '{}' in its name", request.options.kernel));
  const auto is_error = [](const ProgramFinding& found) { return found.finding.severity == Severity::Error; };
  return std::ranges::any_of(profile.findings, is_error) ? ExitStatus::Findings : ExitStatus::Done;
}

void add_profile_command(Command& root) {
  Command command = root.add_command("profile", "Run a HIP program on the simulated GPU, and report its kernels",
                                     "  cdnasim profile kernels/programs/attention.hip --gpu mi355x\n"
                                     "  cdnasim profile --output launches -- ./my_program --size 1024");
  ProfileArguments& options = set_action(command, profile_action);
  command.option("FILE", "", options.source, "HIP source that has main. Its arguments, or else a program, follow --");
  command.trailing(options.command);
  add_common_options(command, options);
  command.option("--output", "DIR", options.output, "Save profile.json, and each distinct launch as a launch file");
  command.option("--report", "FILE", options.page, "Write one HTML page with the kernels, and the hottest in full");
  command.option("--kernel", "PART", options.request.kernel, "Time and save only kernels whose name has this");
  command.option("-D,--define", "NAME=VALUE", options.request.defines, "A macro for compiling HIP");
  command.option("-I,--include", "FOLDER", options.request.include_folders, "A folder of headers for compiling HIP");
  command.option("--max-instructions", options.run.engine.max_instructions, 1, std::numeric_limits<std::int64_t>::max(),
                 "Stop when one wave has run this many; 10 million by default");
  command.flag("--all", options.report.all, "Show every kernel, finding and counter");
}

}  // namespace cdnasim::ui
