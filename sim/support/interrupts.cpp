#include "sim/support/interrupts.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>
#include <utility>

#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cdnasim {
namespace {

struct Shared {
  std::recursive_mutex mutex;
  Leftovers leftovers;
};

/// Never destroyed, as a signal may come while the program exits.
Shared& shared() {
  static auto* const state = new Shared;
  return *state;
}

sem_t signalled;
std::atomic<int> signal_number = 0;
std::atomic<bool> deferring = false;

void wake_watcher(int number) {
  signal_number = number;
  if (!deferring) sem_post(&signalled);
}

/// A signal handler may neither lock nor remove a folder, so a thread does.
void watch() {
  while (sem_wait(&signalled) != 0) {
  }
  const InterruptsHeld held;
  // Adopting a compiler's own children lets us wait until none can make another file.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const pid_t group : held.leftovers.process_groups) {
    kill(-group, SIGKILL);
    while (waitpid(-group, nullptr, 0) > 0) {
    }
  }
  std::error_code ignored;
  for (const std::filesystem::path& folder : held.leftovers.folders) std::filesystem::remove_all(folder, ignored);
  const int number = signal_number;
  std::signal(number, SIG_DFL);
  std::raise(number);
  std::_Exit(128 + number);  // A container's first process is immune to its own signals.
}

}  // namespace

void end_cleanly_on_signals() {
  if (std::exchange(InterruptsHeld().leftovers.watched, true)) return;
  sem_init(&signalled, 0, 0);
  std::thread(watch).detach();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // What nohup or a shell has turned off stays off.
    if (std::signal(number, wake_watcher) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  // A write past the limit on file sizes then fails as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

InterruptDeferred::InterruptDeferred() { deferring = true; }

InterruptDeferred::~InterruptDeferred() {
  deferring = false;
  if (!noted()) return;
  std::fflush(nullptr);
  sem_post(&signalled);
  while (true) pause();
}

bool InterruptDeferred::noted() { return signal_number != 0; }

InterruptsHeld::InterruptsHeld() : leftovers(shared().leftovers), lock_(shared().mutex) {}

}  // namespace cdnasim
