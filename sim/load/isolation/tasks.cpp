#include "sim/load/isolation/tasks.h"

#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/load/isolation/channel.h"
#include "sim/support/files.h"
#include "sim/support/installation.h"

namespace cdnasim::load {
namespace {

/// Gives the program `socket`, and none of the host's files, signal settings or terminal. Returns 0 or an errno.
int spawn(std::string program, int socket, pid_t& process) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, kChannel);
  posix_spawn_file_actions_addclosefrom_np(&files, kChannel + 1);
  for (int stream = 0; stream < kChannel; ++stream) {
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  char* const arguments[] = {program.data(), nullptr};
  const int failure = posix_spawn(&process, program.c_str(), &files, &attributes, arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return failure;
}

/// Starts with its first task, and again after one has failed. It ends with this object, or with the thread.
class LlvmProcess {
 public:
  LlvmProcess() = default;
  LlvmProcess(const LlvmProcess&) = delete;
  ~LlvmProcess() { stop(); }

  std::string ask(const IsolatedJob& job, std::string_view request, std::string_view bytes) {
    if (socket_ < 0) start(job);
    std::string reply;
    const bool whole =
        send_message(socket_, {request}) && send_message(socket_, {bytes}) && receive_message(socket_, reply);
    if (whole && reply.ends_with(kSucceeded)) return reply;
    stop();
    if (whole) throw InputError(reply.substr(0, reply.size() - kFailed.size()));
    throw InputError(job.file, 0, job.activity + " was stopped before it had finished");
  }

 private:
  void start(const IsolatedJob& job) {
    const std::string program = helpers_folder() / "cdnasim-llvm";
    int ends[] = {-1, -1};
    // If the host has closed a standard stream, what it prints must not go into the socket.
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) socket_ = fcntl(ends[0], F_DUPFD_CLOEXEC, 3);
    const int failure = socket_ < 0 ? errno : spawn(program, ends[1], process_);
    for (const int end : ends) close(end);
    if (failure == 0) return;
    stop();
    throw InputError(job.file, 0,
                     fmt::format("cannot start {}: {}: {}{}", job.activity, program, std::strerror(failure),
                                 failure == ENOENT ? "; cdnasim's installation is incomplete" : ""));
  }

  void stop() {
    if (socket_ < 0) return;
    // Closing is not enough if the host has forked meanwhile.
    shutdown(socket_, SHUT_RDWR);
    close(std::exchange(socket_, -1));
    const pid_t process = std::exchange(process_, 0);
    while (process > 0 && waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  int socket_ = -1;
  pid_t process_ = 0;
};

template <class Task>
Task::Reply delegate(const IsolatedJob& job, const Task& task, std::string_view bytes = {}) {
  ArchiveWriter request;
  request(Task::kKind, job, task);
  typename Task::Reply reply;
  ArchiveReader(std::static_pointer_cast<LlvmProcess>(hold_llvm_process())->ask(job, request.output(), bytes))(reply);
  return reply;
}

}  // namespace

std::shared_ptr<void> hold_llvm_process() {
  thread_local std::weak_ptr<void> held;
  std::shared_ptr<void> process = held.lock();
  if (!process) held = process = std::make_shared<LlvmProcess>();
  return process;
}

Assembled assemble(const AssemblyText& input, const std::string& file, Target target,
                   const std::map<std::string, std::int64_t>& symbols) {
  const IsolatedJob job{.file = file,
                        .activity = "assembling",
                        .advice = "; look for a runaway macro, .rept, .fill or .include",
                        .cpu_seconds = 1.5 + 2 * static_cast<double>(input.text.size()) / kMiB,
                        .memory_bytes = 256 * kMiB + 16 * input.text.size()};
  Assembled result = delegate(job, AssemblyTask{input, target, symbols});
  std::ranges::sort(result.statements, {},
                    [](const auto& item) { return std::tuple(item.section, item.offset, item.line); });
  return result;
}

DisassemblyTask::Reply disassemble(std::string_view code, const std::string& file, Target target) {
  constexpr std::size_t kChunk = 1 << 16, kLongestInstruction = 32;
  const IsolatedJob job{.file = file, .activity = "disassembling", .cpu_seconds = 30, .memory_bytes = 2048 * kMiB};
  return delegate(job, DisassemblyTask{target, kChunk}, code.substr(0, kChunk + kLongestInstruction));
}

DebugLines read_debug_lines(const CodeObject& object, std::span<const Instruction> instructions) {
  const ElfFile& elf = object.elf();
  if (elf.find_section(".debug_info") == nullptr) return {};

  DebugLinesTask task;
  if (elf.relocatable) {
    for (const ElfFile::Section& section : elf.sections) task.section_addresses.push_back(section.address);
  }
  for (const Instruction& instruction : instructions) {
    task.places.emplace_back(instruction.address, object.function_at(instruction.address)->section);
  }
  const IsolatedJob job{.file = object.file(),
                        .activity = "reading debug information",
                        .cpu_seconds = 20,
                        .memory_bytes = 512 * kMiB + 16 * elf.bytes.size()};
  return delegate(job, task, elf.bytes);
}

}  // namespace cdnasim::load
