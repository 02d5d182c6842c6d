#include "sim/tools/profile/program_process.h"

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/support/error.h"
#include "sim/support/installation.h"
#include "sim/support/process.h"
#include "sim/support/text.h"
#include "sim/tools/profile/journal.h"

namespace cdnasim::profiling {
namespace {

constexpr auto kMoment = std::chrono::milliseconds(10);
constexpr int kMomentsToEnd = 100;  ///< Between asking a process and killing it.

bool has_in_environment(const std::filesystem::path& process, const std::string& variable) {
  std::ifstream environment(process / "environ");
  for (std::string entry; std::getline(environment, entry, '\0');) {
    if (entry == variable) return true;
  }
  return false;
}

}  // namespace

std::filesystem::path stand_in_folder() {
  std::filesystem::path folder = helpers_folder() / "hip-runtime";
  if (!std::filesystem::exists(folder / "libamdhip64.so"))
    throw InputError(folder, 0, "this installation has no stand-in for the HIP runtime");
  return folder;
}

ProgramProcess::ProgramProcess(const std::vector<std::string>& command, const std::string& session_folder,
                               const std::filesystem::path& streams)
    : marker_(fmt::format("{}={}", kSessionVariable, session_folder)) {
  // An auditing library is asked before any search path, so even a program with a fixed path to ROCm gets the stand-in.
  std::string audit = "LD_AUDIT=" + (stand_in_folder() / "libcdnasim_redirect.so").string();
  std::vector<std::string> variables{marker_};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable, name = text.substr(0, text.find('='));
    if (name == "LD_AUDIT") audit += fmt::format(":{}", std::getenv("LD_AUDIT"));
    if (name != "LD_AUDIT" && name != kSessionVariable) variables.emplace_back(text);
  }
  variables.push_back(audit);

  // The program must not inherit that cdnasim ignores this.
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!streams.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  }
  const int failure = posix_spawnp(&child_, command[0].c_str(), &actions, &attributes, null_terminated(command).data(),
                                   null_terminated(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (failure == 0) return;
  const bool is_here = failure == ENOENT && !contains(command[0], "/") && std::filesystem::exists(command[0]);
  throw InputError(command[0], 0,
                   fmt::format("cannot run: {}{}", std::strerror(failure), is_here ? "; write ./ before it" : ""));
}

std::optional<int> ProgramProcess::wait_briefly() {
  if (int status = 0; !status_ && waitpid(child_, &status, WNOHANG) == child_) return status_ = status;
  std::this_thread::sleep_for(kMoment);
  return status_;
}

/// They share the terminal's process group, and may have lost their parents. So they are known by their environment.
std::vector<pid_t> ProgramProcess::processes() const {
  std::vector<pid_t> found;
  if (!status_) found.push_back(child_);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto process = parse_integer(entry.path().filename().string());
    if (process && *process != child_ && has_in_environment(entry.path(), marker_)) found.push_back(*process);
  }
  return found;
}

int ProgramProcess::stop_all() {
  const std::vector<pid_t> first = processes();
  for (const pid_t process : first) kill(process, SIGTERM);
  for (int moment = 0; !processes().empty() && moment < 10 * kMomentsToEnd; ++moment) {
    if (moment >= kMomentsToEnd) {
      for (const pid_t process : processes()) kill(process, SIGKILL);
    }
    wait_briefly();
  }
  return static_cast<int>(first.size());
}

}  // namespace cdnasim::profiling
