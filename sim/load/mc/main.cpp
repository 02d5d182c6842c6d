// cdnasim-llvm performs the loader's tasks within their limits, until the loader hangs up or a task fails.
#include <charconv>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <new>

#include <fmt/core.h>
#include <llvm/Support/ErrorHandling.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "sim/load/isolation/channel.h"
#include "sim/load/mc/perform.h"
#include "sim/support/files.h"

namespace cdnasim::load {
namespace {

/// For the task in hand. The causes are worded beforehand, as a signal handler must not allocate.
struct Blame {
  std::string file, out_of_time, out_of_memory, crashed;
  int (*current_line)() = nullptr;
} blame;

/// Zero stops the timers.
void limit_time(double cpu_seconds) {
  const auto [seconds, microseconds] = std::div(std::lround(cpu_seconds * 1e6), 1'000'000L);
  const itimerval timer{.it_interval = {}, .it_value = {.tv_sec = seconds, .tv_usec = microseconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
  // Waiting, as for an included pipe, takes no processor time.
  constexpr int kPatience = 40;
  alarm(seconds * kPatience);
}

/// Allows this much beyond what is in use, and returns the limit that held before.
rlimit limit_memory(std::size_t bytes) {
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  if (std::size_t pages = 0; std::ifstream("/proc/self/statm") >> pages) {
    const rlimit memory{std::min<rlim_t>(pages * getpagesize() + bytes, before.rlim_max), before.rlim_max};
    setrlimit(RLIMIT_AS, &memory);
  }
  return before;
}

void send_reply(std::initializer_list<std::string_view> parts) {
  limit_time(0);
  send_message(kChannel, parts);
}

[[noreturn]] void give_up(std::string_view cause) {
  char place[16] = ":";
  const int line = blame.current_line != nullptr ? blame.current_line() : 0;
  char* end = line > 0 ? std::to_chars(place + 1, std::end(place), line).ptr : place;
  send_reply({blame.file, std::string_view(place, end), ": ", cause, kFailed});
  _exit(0);
}

void on_signal(int number) { give_up(number == SIGPROF || number == SIGALRM ? blame.out_of_time : blame.crashed); }

void catch_failures() {
  // A stack overflow leaves the handler no room on the usual stack.
  static char spare_stack[1 << 16];
  const stack_t stack{.ss_sp = spare_stack, .ss_flags = 0, .ss_size = sizeof spare_stack};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const int number : {SIGPROF, SIGALRM, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) {
    sigaction(number, &action, nullptr);
  }

  std::set_new_handler([] { give_up(blame.out_of_memory); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { give_up(blame.out_of_memory); });
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { give_up(reason); });
}

template <class Task>
void serve(ArchiveReader& request, const IsolatedJob& job, const std::string& input) {
  blame = {.file = job.file,
           .out_of_time = fmt::format("{} takes over {:.1f} s{}", job.activity, job.cpu_seconds, job.advice),
           .out_of_memory = fmt::format("{} takes over {} MiB{}", job.activity, job.memory_bytes / kMiB, job.advice),
           .crashed = fmt::format("LLVM crashed while {}; the input is damaged or nested too deeply", job.activity)};
  const rlimit between_tasks = limit_memory(job.memory_bytes);
  limit_time(job.cpu_seconds);
  try {
    Task task;
    request(task);
    ArchiveWriter reply;
    reply(perform(task, input));
    send_reply({reply.output(), kSucceeded});
  } catch (const std::exception& error) {
    give_up(error.what());
  }
  setrlimit(RLIMIT_AS, &between_tasks);
}

}  // namespace

void fail_task(std::string_view message) {
  send_reply({message, kFailed});
  _exit(0);
}

void blame_line_with(int (*current_line)()) { blame.current_line = current_line; }

}  // namespace cdnasim::load

// NOLINTNEXTLINE(bugprone-exception-escape): the loader reports an end that comes with no reply.
int main() {
  using namespace cdnasim::load;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  catch_failures();
  for (std::string packed, bytes; receive_message(kChannel, packed) && receive_message(kChannel, bytes);) {
    cdnasim::ArchiveReader request(packed);
    TaskKind kind{};
    IsolatedJob job;
    request(kind, job);
    switch (kind) {
      case TaskKind::Assemble: serve<AssemblyTask>(request, job, job.file); break;
      case TaskKind::Disassemble: serve<DisassemblyTask>(request, job, bytes); break;
      case TaskKind::ReadDebugLines: serve<DebugLinesTask>(request, job, bytes); break;
    }
  }
  std::_Exit(0);  // The loader is waiting, and LLVM's destructors have nothing to save.
}
