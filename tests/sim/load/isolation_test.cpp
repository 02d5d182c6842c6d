#include <algorithm>
#include <csignal>
#include <future>
#include <locale>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/load/catalog.h"
#include "sim/support/installation.h"
#include "tests/sim/load/fixtures.h"

namespace cdnasim::testing {
namespace {

/// While it exists, the loader takes a scratch folder for the installation.
class ScratchInstallation {
 public:
  ScratchInstallation() { set_data_folder(data_.c_str()); }
  ~ScratchInstallation() { set_data_folder(nullptr); }

  /// Makes cdnasim-llvm a script. In it, $real is the true program and $log a file for notes.
  void set_helper(const std::string& script) const {
    const auto file = folder_.write("libexec/cdnasim/cdnasim-llvm",
                                    fmt::format("#!/bin/sh\nreal='{}' log='{}'\n{}\n", real_, log_, script));
    std::filesystem::permissions(file, std::filesystem::perms::owner_all);
  }
  std::string log() const { return read_file(log_, kMiB); }

 private:
  ScratchFolder folder_;
  std::string real_ = helpers_folder() / "cdnasim-llvm";
  std::string data_ = folder_.path() / "share/cdnasim";
  std::string log_ = folder_.path() / "log";
};

bool has_children() { return waitpid(-1, nullptr, WNOHANG) != -1; }

}  // namespace

TEST_CASE("threads load at once while others allocate and hold locks") {
  const ScratchFolder folder;
  const auto object = folder.write("k.hsaco", link_assembly(kernel_assembly("k", "s_nop 7\ns_endpgm\n")));
  // Each of these takes a lock in the C or C++ library, which a forked child would find held for ever.
  const auto disturb = [](const std::stop_token& stop) {
    std::vector<char> allocated;
    for (std::size_t size = 1; !stop.stop_requested(); size = size * 7 % 100'003) {
      allocated = std::vector<char>(size);
      std::locale::global(std::locale(std::locale::classic(), new std::numpunct<char>));
    }
    std::locale::global(std::locale::classic());
  };
  const std::jthread disturbers[] = {std::jthread(disturb), std::jthread(disturb)};

  constexpr int kThreads = 4, kRounds = 5;
  const auto load = [&](int number) {
    int right = 0;
    for (int round = 0; round < kRounds; ++round) {
      const std::string own = fmt::format("s_nop {}", number);
      right += load_assembly(own, "k.s").instructions[0].text == own;
      right += load_kernel(object).program.instructions[0].text == "s_nop 7";
      right += assembly_error(std::string(number, '\n') + "s_nope\n").starts_with(fmt::format("k.s:{}:", number + 1));
    }
    return right;
  };
  std::vector<std::future<int>> loaders(kThreads);
  for (int number = 0; number < kThreads; ++number) loaders[number] = std::async(std::launch::async, load, number);
  for (std::future<int>& loader : loaders) CHECK(loader.get() == 3 * kRounds);
  CHECK_FALSE(has_children());
}

TEST_CASE("a missing helper is named") {
  const ScratchInstallation installation;
  CHECK_CONTAINS(assembly_error("s_nop 0\n"),
                 "/libexec/cdnasim/cdnasim-llvm: No such file or directory; cdnasim's installation is incomplete");
  CHECK_FALSE(has_children());
}

TEST_CASE("a killed helper is an error, whether or not the request was still being sent") {
  const ScratchInstallation installation;
  installation.set_helper("kill -KILL $$");
  for (const std::size_t size : {std::size_t{1}, 4 * kMiB}) {
    CHECK(assembly_error("s_nop 0 ;" + std::string(size, 'x')) == "k.s: assembling was stopped before it had finished");
  }
  CHECK_FALSE(has_children());
}

TEST_CASE("one helper serves a whole call, in its own session and with none of the host's files") {
  const ScratchFolder folder;
  const auto file = folder.write("k.s", kernel_assembly("first") + kernel_assembly("second"));
  const int inheritable = open(file.c_str(), O_RDONLY);
  const ScratchInstallation installation;
  installation.set_helper(R"(ls -l /proc/$$/fd | grep k.s$ >>"$log"
[ $(cut -d ' ' -f 6 /proc/$$/stat) = $$ ] && echo started >>"$log"
exec "$real")");
  std::size_t instructions = 0;
  for_each_kernel(file, {}, [&](const ListedKernel& kernel) { instructions += kernel.decode().instructions.size(); });
  close(inheritable);
  CHECK(instructions == 2);
  CHECK(installation.log() == "started\n");
  CHECK_FALSE(has_children());
}

TEST_CASE("loading and its limits work in a host that ignores children and blocks every signal") {
  const auto handler = std::signal(SIGCHLD, SIG_IGN);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  CHECK(load_assembly("s_nop 1\n", "k.s").instructions[0].text == "s_nop 1");
  CHECK_CONTAINS(assembly_error("s_nop 0\ns_nop " + std::string(1'000'000, '(')), "k.s:2: LLVM crashed");
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  std::signal(SIGCHLD, handler);
}

TEST_CASE("an instruction may straddle two pieces of a long function") {
  const Program program = load_assembly("s_nop 0\n.rept 20000\ns_mov_b32 s0, 0x12345\n.endr\n", "k.s");
  CHECK(std::ranges::count(texts_of(program), "s_mov_b32 s0, 0x12345") == 20000);
  CHECK(program.instructions.back().address == 4 + 8 * 19999);
}

}  // namespace cdnasim::testing
