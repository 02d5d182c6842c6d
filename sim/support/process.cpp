#include "sim/support/process.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/interrupts.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// The child's own temporary files go into `folder`, and so vanish however it ends.
std::vector<std::string> environment_using(const std::filesystem::path& folder) {
  std::vector<std::string> variables{"TMPDIR=" + folder.string()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("TMPDIR=")) variables.emplace_back(*variable);
  }
  return variables;
}

pid_t start(const std::vector<std::string>& command, const std::filesystem::path& folder) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (folder / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (folder / "err").c_str(), O_WRONLY | O_CREAT, 0600);

  // In a group of its own, the child can be ended with all that it starts, but the terminal's Ctrl-C misses it.
  const InterruptsHeld held;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (held.leftovers.watched) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, command[0].c_str(), &actions, &attributes, null_terminated(command).data(),
                                   null_terminated(environment_using(folder)).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw InputError(command[0], 0, std::string("cannot run: ") + std::strerror(failure));
  held.leftovers.process_groups.insert(child);
  return child;
}

}  // namespace

std::vector<char*> null_terminated(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

ProcessOutput run_process(const std::vector<std::string>& command) {
  const TemporaryFolder folder;
  const pid_t child = start(command, folder.path());
  int status = 0;
  rusage usage{};
  while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR) {
  }
  InterruptsHeld().leftovers.process_groups.erase(child);
  constexpr std::size_t kOutputLimit = 1024 * kMiB;
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = read_file(folder.path() / "out", kOutputLimit),
          .err = read_file(folder.path() / "err", kOutputLimit),
          .peak_kib = usage.ru_maxrss};
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* search_path = std::getenv("PATH");
  for (const std::string_view folder : split(search_path != nullptr ? search_path : "", ':')) {
    auto candidate = std::filesystem::path(folder) / name;
    if (!folder.empty() && access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return std::nullopt;
}

}  // namespace cdnasim
