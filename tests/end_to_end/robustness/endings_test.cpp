// How the program ends when it is interrupted, or cannot write.
#include <csignal>
#include <future>
#include <set>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/end_to_end/robustness/shell.h"
#include "tests/support/error_message.h"

namespace cdnasim::testing {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

Names names_in(const fs::path& folder) {
  Names names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

/// Sends `signal` while a child of cdnasim reads the pipe that `code` includes, and so cannot have finished.
void check_interrupted(const std::string& file, const std::string& code, int signal) {
  const ScratchFolder folder;
  folder.write(file, code);
  fs::create_directory(folder.path() / "tmp");
  REQUIRE(mkfifo((folder.path() / "pipe").c_str(), 0600) == 0);
  auto run = std::async(std::launch::async, shell, folder.path(),
                        "echo $$ >pid; TMPDIR=$PWD/tmp exec cdnasim run --trace out.cdnatrace " + file);
  pollfd pipe{.fd = open((folder.path() / "pipe").c_str(), O_WRONLY | O_CLOEXEC)};
  REQUIRE(kill(std::stoi(read_text(folder.path() / "pid", kMiB)), signal) == 0);

  const ProcessOutput output = run.get();
  CHECK(output.status == 128 + signal);
  CHECK(output.err == "");
  constexpr int kPatienceMs = 20'000;
  CHECK_MESSAGE(poll(&pipe, 1, kPatienceMs) == 1, "a child still has the pipe open");
  close(pipe.fd);
  CHECK(names_in(folder.path() / "tmp") == Names{});
  CHECK(names_in(folder.path()) == Names{file, "pid", "pipe", "tmp"});
}

TEST_CASE("an interrupt ends the compiler, and removes its files and ours") {
  for (const int signal : {SIGINT, SIGTERM}) check_interrupted("k.hip", "#include \"pipe\"\n", signal);
}

TEST_CASE("an interrupt ends the assembler's process") { check_interrupted("k.s", ".include \"pipe\"\n", SIGHUP); }

TEST_CASE("a file that does not fit leaves the earlier one whole") {
  const ScratchFolder folder;
  folder.write("k.s", "v_mov_b32 v0, 0\n");
  const fs::path earlier = folder.write("out.json", "earlier");
  const ProcessOutput output = shell(folder.path(), "ulimit -f 16; cdnasim run k.s --trips 1000 --perfetto out.json");
  CHECK(output.status == 2);
  CHECK_CONTAINS(output.err, "out.json: cannot write: File too large");
  CHECK(read_file(earlier, kMiB) == "earlier");
  CHECK(names_in(folder.path()) == Names{"k.s", "out.json"});
  CHECK_CONTAINS(shell(folder.path(), "cdnasim run k.s --trace /dev/full").err, "cannot write: No space left");
}

TEST_CASE("a file is written through a link, which stays") {
  const ScratchFolder folder;
  const fs::path file = folder.write("file", "earlier");
  fs::create_symlink(file, folder.path() / "link");
  write_file(folder.path() / "link", "later");
  CHECK(fs::is_symlink(folder.path() / "link"));
  CHECK(read_file(file, kMiB) == "later");
}

TEST_CASE("lost output gives a failing status, however long it is") {
  const ScratchFolder folder;
  const std::string closed_pipe = "mkfifo pipe; exec 3<>pipe >pipe 3<&-; rm pipe; ";
  for (const std::string command :
       {"cdnasim --help", "cdnasim banks --op ds_read_b32 --address 0", "cdnasim machine --json"}) {
    CAPTURE(command);
    const ProcessOutput silent = shell(folder.path(), closed_pipe + command);
    CHECK(silent.status == 128 + SIGPIPE);
    CHECK(silent.err == "");
    for (const std::string& loss : {std::string("exec >/dev/full; "), closed_pipe + "trap '' PIPE; "}) {
      const ProcessOutput output = shell(folder.path(), loss + command);
      CHECK(output.status == 2);
      CHECK_CONTAINS(output.err, "cannot write to standard output");
    }
  }
}

}  // namespace
}  // namespace cdnasim::testing
