#include "ui/python/recorder.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/tools/profile/profiled_gpu.h"

namespace cdnasim::python {
namespace {

const std::filesystem::path kStagedFolder = "script";
constexpr std::size_t kLargestCode = 256 * kMiB;

}  // namespace

Recorder::Recorder(const std::filesystem::path& folder, const std::string& gpu,
                   const std::vector<std::string>& settings)
    : folder_(std::filesystem::absolute(folder)),
      device_(Gpu(gpu, settings)),
      saver_(device_.gpu(), folder_.staging() / kStagedFolder),
      profile_{.gpu = device_.gpu().machine().name, .settings = settings} {}

std::string Recorder::save(const std::string& identity, const Job& job, const HostArguments& arguments,
                           const HostPointers& pointers, const EngineOptions& engine) {
  Gpu& gpu = device_.gpu();
  const Launch launch = device_.bind(job, arguments, false, pointers).launch;
  if (!modules_.contains(launch.code)) modules_.emplace(launch.code, gpu.load_module(launch.code));
  KernelCall call{modules_.at(launch.code), job.program->symbol, launch.grid, launch.block, launch.dynamic_lds};
  for (const LaunchArgument& argument : launch.arguments) call.arguments.emplace_back(&argument.bits, argument.bytes());
  const std::size_t work = profiling::hash_of_work(gpu.run_untimed(gpu.job(call), {.engine = engine}));
  const auto [file, is_new] = files_.try_emplace({identity, work});
  try {
    if (is_new)
      file->second =
          kStagedFolder / saver_.save(call, read_file(launch.code, kLargestCode), gpu.last_uses(), std::ssize(files_));
  } catch (const profiling::LaunchSaver::LimitReached& limit) {
    profile_.notes.push_back(fmt::format("A launch of {} was not saved: {}.", job.program->name, limit.cause));
  }
  return file->second;
}

std::vector<ProfiledFinding> Recorder::add_check(const Job& job, const CheckReport& check) {
  const std::string& kernel = job.program->name;
  std::vector<ProfiledFinding> findings = profiling::findings_of(job, check);
  for (const ProfiledFinding& finding : findings) {
    if (found_.emplace(job.program->symbol, finding.kind, finding.lines).second)
      profile_.findings.push_back({kernel, std::ssize(profile_.launches) + 1, finding});
  }
  profile_.checked = true;
  profile_.partly_checked += check.coverage.workgroups.size() < check.coverage.launch_workgroups ? 1 : 0;
  for (const std::string& gap : check.coverage.gaps) {
    const std::string note = fmt::format("{}: {}", kernel, gap);
    if (std::ranges::count(profile_.notes, note) == 0) profile_.notes.push_back(note);
  }
  return findings;
}

void Recorder::add(const Job& job, const Result* result, const CheckReport* check, const std::string& launch_file) {
  const auto findings = check != nullptr ? add_check(job, *check) : std::vector<ProfiledFinding>();
  if (result == nullptr) return;
  profile_.launches.push_back(profile_.timed.size());
  TimedLaunch& launch = profile_.timed.emplace_back(profiling::timed_launch(job, *result));
  launch.findings.insert(launch.findings.begin(), findings.begin(), findings.end());
  launch.launch_file = launch_file;
  launch.calls = 1;
}

std::vector<std::string> Recorder::publish(const std::vector<std::string>& command, int exit_status) {
  profile_.command = command;
  profile_.exit_status = exit_status;
  folder_.publish(profile_);
  return profile_.notes;
}

}  // namespace cdnasim::python
