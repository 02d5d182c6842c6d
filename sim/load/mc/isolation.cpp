#include "sim/load/mc/isolation.h"

#include <cerrno>
#include <charconv>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <new>

#include <fcntl.h>
#include <fmt/core.h>
#include <llvm/Support/ErrorHandling.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/support/error.h"
#include "sim/support/files.h"

namespace cdnasim::load {
namespace {

/// The last byte of the child's reply. A reply with any other was cut short.
constexpr char kSucceeded = 'S';
constexpr char kFailed = 'F';

/// Set in the child alone. The causes are worded beforehand, as a signal handler must not allocate.
struct Child {
  int reply = -1;
  std::string file, out_of_time, out_of_memory, crashed;
  int (*current_line)() = nullptr;
} child;

void send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(child.reply, bytes.data(), bytes.size());
    if (written <= 0) _exit(1);
    bytes.remove_prefix(written);
  }
}

[[noreturn]] void finish(std::string_view reply, char outcome) {
  std::signal(SIGPROF, SIG_IGN);
  send(reply);
  send({&outcome, 1});
  _exit(0);
}

[[noreturn]] void give_up(std::string_view cause) {
  send(child.file);
  if (const int line = child.current_line != nullptr ? child.current_line() : 0; line > 0) {
    char digits[16] = ":";
    send({digits, std::to_chars(digits + 1, std::end(digits), line).ptr});
  }
  send(": ");
  finish(cause, kFailed);
}

void on_signal(int number) { give_up(number == SIGPROF || number == SIGALRM ? child.out_of_time : child.crashed); }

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
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, nullptr);

  std::set_new_handler([] { give_up(child.out_of_memory); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { give_up(child.out_of_memory); });
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { give_up(reason); });
}

void set_limits(const IsolatedJob& job) {
  std::size_t pages = 0;
  if (std::ifstream("/proc/self/statm") >> pages) {
    const rlim_t bytes = pages * getpagesize() + job.memory_bytes;
    const rlimit memory{bytes, bytes};
    setrlimit(RLIMIT_AS, &memory);
  }
  const auto [seconds, microseconds] = std::div(std::lround(job.cpu_seconds * 1e6), 1'000'000L);
  const itimerval timer{.it_interval = {}, .it_value = {.tv_sec = seconds, .tv_usec = microseconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
  // Waiting, as for an included pipe, takes no processor time.
  constexpr int kPatience = 40;
  alarm(seconds * kPatience);
}

[[noreturn]] void run_child(const IsolatedJob& job, const std::function<std::string()>& work, int reply) {
  child = {.reply = reply,
           .file = job.file,
           .out_of_time = fmt::format("{} takes over {:.1f} s{}", job.activity, job.cpu_seconds, job.advice),
           .out_of_memory = fmt::format("{} takes over {} MiB{}", job.activity, job.memory_bytes / kMiB, job.advice),
           .crashed = fmt::format("LLVM crashed while {}; the input is damaged or nested too deeply", job.activity)};
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (stream != reply) dup2(nowhere, stream);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  catch_failures();
  set_limits(job);
  try {
    finish(work(), kSucceeded);
  } catch (const InputError& error) {
    finish(error.what(), kFailed);
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

}  // namespace

std::string run_isolated(const IsolatedJob& job, const std::function<std::string()>& work) {
  // Unlike a pipe, a file needs no care about which other children have inherited it.
  const int descriptor = memfd_create("cdnasim", MFD_CLOEXEC);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fdopen(descriptor, "r"), std::fclose);
  const pid_t process = file ? fork() : -1;
  if (process < 0)
    throw InputError(job.file, 0, fmt::format("cannot start {}: {}", job.activity, std::strerror(errno)));
  if (process == 0) run_child(job, work, descriptor);
  while (waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
  }

  std::string reply(lseek(descriptor, 0, SEEK_END), '\0');
  const bool whole =
      std::fseek(file.get(), 0, SEEK_SET) == 0 && std::fread(reply.data(), reply.size(), 1, file.get()) == 1;
  if (!whole || (reply.back() != kSucceeded && reply.back() != kFailed)) {
    throw InputError(job.file, 0, job.activity + " was stopped before it had finished");
  }
  const char outcome = reply.back();
  reply.pop_back();
  if (outcome == kFailed) throw InputError(reply);
  return reply;
}

void fail_isolated(std::string_view message) { finish(message, kFailed); }

void blame_line_with(int (*current_line)()) { child.current_line = current_line; }

}  // namespace cdnasim::load
