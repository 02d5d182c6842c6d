#include "sim/tools/profile/profile.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <set>

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/load/hip/compile.h"
#include "sim/support/hip_source.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"
#include "sim/tools/profile/journal.h"
#include "sim/tools/profile/output_folder.h"
#include "sim/tools/profile/program_process.h"

namespace cdnasim {
namespace {

using profiling::JournalEntry;

/// Builds a Profile from the journal.
class Collector {
 public:
  explicit Collector(Profile& profile) : profile_(profile) {}

  void add(std::vector<JournalEntry> entries) {
    for (JournalEntry& entry : entries) add(entry);
  }

  std::int64_t launches() const { return std::ssize(profile_.launches) + profile_.untimed_launches; }

  void load_hottest() {
    const std::vector<KernelTotal> totals = kernel_totals(profile_);
    std::pair<double, std::string> best;
    for (const auto& [index, file] : traces_) {
      const TimedLaunch& launch = profile_.timed[index];
      if (launch.symbol == totals.front().typical->symbol)
        best = std::max(best, {launch.time.time_us * static_cast<double>(launch.calls), file});
    }
    if (!best.second.empty()) profile_.hottest = load_trace(best.second);
  }

 private:
  void add(JournalEntry& entry) {
    using Kind = JournalEntry::Kind;
    switch (entry.kind) {
      case Kind::Gpu: profile_.gpu = entry.text; break;
      case Kind::Timed: add_timed(entry); [[fallthrough]];
      case Kind::Repeated:
        profile_.launches.push_back(timed_.at({entry.process, entry.number}));
        ++profile_.timed[profile_.launches.back()].calls;
        break;
      case Kind::Untimed: ++profile_.untimed_launches; break;
      case Kind::Checked:
        profile_.partly_checked += entry.text.empty() ? 0 : 1;
        for (const ProfiledFinding& finding : entry.launch.findings) {
          if (found_.emplace(entry.launch.symbol, finding.kind, finding.lines).second)
            profile_.findings.push_back({entry.launch.kernel, entry.number, finding});
        }
        break;
      case Kind::Note:
        if (std::ranges::count(profile_.notes, entry.text) == 0) profile_.notes.push_back(entry.text);
        break;
      case Kind::Output: profile_.device_output += entry.text; break;
      case Kind::BadInput:
      case Kind::KernelFault:
        if (!profile_.error.empty()) break;
        profile_.ending = entry.kind == Kind::BadInput ? Profile::Ending::BadInput : Profile::Ending::KernelFault;
        profile_.error = entry.text;
        break;
    }
  }

  void add_timed(JournalEntry& entry) {
    timed_[{entry.process, entry.number}] = profile_.timed.size();
    if (!entry.text.empty()) traces_[profile_.timed.size()] = entry.text;
    std::string& file = entry.launch.launch_file;
    if (!file.empty()) file = fmt::format("{}/{}", entry.process, file);
    profile_.timed.push_back(std::move(entry.launch));
  }

  Profile& profile_;
  std::map<std::pair<int, std::int64_t>, std::size_t> timed_;  ///< By process and number.
  std::map<std::size_t, std::string> traces_;
  std::set<std::tuple<std::string, std::string, std::vector<int>>> found_;
};

/// `status` is that of waitpid, and absent if the program was stopped.
void note_ending(std::optional<int> status, std::int64_t launches, Profile& profile) {
  constexpr int kBadInputStatus = 2, kFaultStatus = 3, kSignalStatus = 128;
  const std::string after = fmt::format("after {} {}", with_commas(launches), launches == 1 ? "launch" : "launches");
  if (!profile.error.empty()) {
    profile.exit_status = profile.ending == Profile::Ending::BadInput ? kBadInputStatus : kFaultStatus;
  } else if (!status) {
    profile.ending = Profile::Ending::Stopped;
    profile.exit_status = kSignalStatus + SIGINT;
    profile.error = "the program was interrupted " + after;
  } else if (WIFSIGNALED(*status)) {
    const int number = WTERMSIG(*status);
    profile.ending = Profile::Ending::Crashed;
    profile.exit_status = kSignalStatus + number;
    profile.error = fmt::format("the program was killed by signal {} ({}) {}", number, strsignal(number), after);
    if (number == SIGSEGV) profile.error += ". If its host code uses a pointer from hipMalloc, copy the data instead";
  } else {
    profile.exit_status = WEXITSTATUS(*status);
  }
}

std::vector<std::string> executable_command(const ProfileRequest& request, const Machine& machine,
                                            const std::filesystem::path& scratch) {
  std::vector<std::string> command = request.command;
  if (command.empty()) throw InputError("no program is given");
  if (!is_hip_source(command[0])) {
    if (request.defines.empty() && request.include_folders.empty()) return command;
    throw InputError(command[0], 0, "it is compiled already, so -D and -I can have no effect");
  }
  // Its name shows in messages.
  const std::filesystem::path program = scratch / "program" / std::filesystem::path(command[0]).stem();
  std::filesystem::create_directory(program.parent_path());
  const load::CompileOptions compile{machine.target, parse_defines(request.defines), request.include_folders};
  load::build_hip_program(command[0], compile, profiling::stand_in_folder() / "libamdhip64.so.6", program);
  command[0] = program;
  return command;
}

}  // namespace

std::vector<KernelTotal> kernel_totals(const Profile& profile) {
  const auto time_of = [](const TimedLaunch& launch) {
    return launch.time.time_us * static_cast<double>(launch.calls);
  };
  std::vector<KernelTotal> totals;
  std::map<std::string_view, std::size_t> places;
  for (const TimedLaunch& launch : profile.timed) {
    const auto [place, is_new] = places.try_emplace(launch.symbol, totals.size());
    KernelTotal& total = is_new ? totals.emplace_back(KernelTotal{.typical = &launch}) : totals[place->second];
    total.calls += launch.calls;
    total.time_us += time_of(launch);
    if (time_of(launch) > time_of(*total.typical)) total.typical = &launch;
  }
  rank_by(totals, &KernelTotal::time_us);
  return totals;
}

Profile profile_program(const ProfileRequest& request) {
  const TemporaryFolder scratch;
  profiling::Session session{.folder = scratch.path(), .options = request.options, .owner = getpid()};
  // A bad GPU or setting is reported before the program starts, and a machine file is found from any working folder.
  std::string& gpu = session.options.gpu;
  const Machine machine = load_machine(gpu.empty() ? default_product(kDefaultTarget) : gpu, request.options.settings);
  if (lower_case(gpu).ends_with(".toml")) gpu = std::filesystem::absolute(gpu);
  std::optional<profiling::OutputFolder> output;
  if (!request.output.empty()) session.staging = output.emplace(request.output).staging();
  const std::vector<std::string> command = executable_command(request, machine, scratch.path());
  profiling::write_session(session);

  Profile profile{.command = request.command,
                  .gpu = request.options.gpu,
                  .settings = request.options.settings,
                  .checked = request.options.check};
  Collector collector(profile);
  profiling::JournalReader journal(session);
  profiling::ProgramProcess process(command, session.folder, request.streams);
  const auto goes_on = [&] { return !request.keep_going || request.keep_going(collector.launches()); };
  std::optional<int> status;
  while (!status && goes_on()) {
    status = process.wait_briefly();
    collector.add(journal.take());
  }
  // Ctrl-C reaches the program too, and may end it first.
  if (!goes_on()) status.reset();
  if (const int strays = process.stop_all(); status && strays > 0)
    profile.notes.push_back(fmt::format("cdnasim stopped the processes that the program left running: {}.", strays));
  collector.add(journal.take());
  note_ending(status, collector.launches(), profile);
  collector.load_hottest();
  if (output) output->publish(profile);
  return profile;
}

}  // namespace cdnasim
