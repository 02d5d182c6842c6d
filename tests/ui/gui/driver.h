// The real program under Xvfb, driven by xdotool and watched through --state-file.
#pragma once

#include <chrono>
#include <csignal>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/support/installation.h"
#include "sim/support/process.h"
#include "sim/support/text.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::gui {

using Command = std::vector<std::string>;

inline Command operator+(Command first, const Command& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <class Condition>
bool eventually(const Condition& holds) {
  for (int tries = 0; tries < 1500 && !holds(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return holds();
}

inline std::string text_or_nothing(const std::filesystem::path& file) {
  return exists(file) ? read_file(file, kMiB) : "";
}

/// A program that runs beside the test, and is ended with the object.
class Child {
 public:
  Child(Command command, const std::filesystem::path& output) {
    std::vector<char*> arguments;
    for (std::string& argument : command) arguments.push_back(argument.data());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT, 0600);
    REQUIRE_MESSAGE(posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ) == 0, command[0]);
    posix_spawn_file_actions_destroy(&actions);
  }
  ~Child() {
    if (id_ != 0 && kill(id_, SIGTERM) == 0) waitpid(id_, nullptr, 0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  bool exits_cleanly() {
    int status = -1;
    eventually([&] { return id_ == 0 || (waitpid(id_, &status, WNOHANG) == id_ && (id_ = 0, true)); });
    return status == 0;
  }

 private:
  pid_t id_ = 0;
};

inline const std::string kProgram = program_folder() / "cdnasim-gui";

/// A private display, with a private place for the remembered layout.
struct Desktop {
  Desktop() {
    REQUIRE(eventually([&] { return text_or_nothing(folder.path() / "display").ends_with('\n'); }));
    display = ":" + std::string(trim(text_or_nothing(folder.path() / "display")));
    environment = {"env", "DISPLAY=" + display, "XDG_CONFIG_HOME=" + folder.path().string()};
  }

  testing::ScratchFolder folder;
  Child server{{"Xvfb", "-displayfd", "1", "-screen", "0", "1280x1000x24", "-nolisten", "tcp", "-noreset"},
               folder.path() / "display"};
  std::string display;
  Command environment;
};

class Driver {
 public:
  Driver(const Desktop& desktop, const Command& arguments)
      : desktop_(desktop),
        program_(desktop.environment +
                     Command{kProgram, "--size", "1280x1000", "--scale", "1", "--state-file", state_file()} + arguments,
                 folder_.path() / "out") {
    expect("busy", "false");
    xdotool({"search", "--name", "cdnasim", "windowmove", "0", "0", "windowfocus", "--sync"});
  }

  std::string get(const std::string& name) const {
    const std::string state = "\n" + text_or_nothing(state_file());
    const std::size_t at = state.find("\n" + name + "=");
    if (at == std::string::npos) return {};
    const std::size_t begin = at + name.size() + 2;
    return state.substr(begin, state.find('\n', begin) - begin);
  }
  std::int64_t number(const std::string& name) const { return parse_integer(get(name)).value_or(-1); }

  void expect(const std::string& name, const std::string& value) const {
    eventually([&] { return get(name) == value; });
    REQUIRE_MESSAGE(get(name) == value, name, " in\n", text_or_nothing(state_file()));
  }

  void xdotool(const Command& arguments) const {
    REQUIRE(run_process(desktop_.environment + Command{"xdotool"} + arguments).status == 0);
  }
  void key(const std::string& chord) const { xdotool({"key", chord}); }

  /// Replaces the text of the field that has just been opened, and presses Enter.
  void enter(const std::string& text) const {
    type(text);
    expect("typing", "false");
  }
  void type(const std::string& text) const {
    expect("typing", "true");
    key("ctrl+a");
    xdotool({"type", "--delay", "2", text});
    key("Return");
  }

  void await(const std::string& landmark) const {
    REQUIRE_MESSAGE(eventually([&] { return !get("at " + landmark).empty(); }), landmark);
  }
  void point_at(const std::string& landmark) const {
    await(landmark);
    const std::string place = get("at " + landmark);
    xdotool({"mousemove", place.substr(0, place.find(' ')), place.substr(place.find(' ') + 1)});
  }
  void click(const std::string& landmark) const {
    point_at(landmark);
    xdotool({"click", "1"});
  }

  /// Presses Tab until the control of that name has the focus.
  void tab_to(const std::string& name) const {
    std::string passed;
    for (int presses = 0; presses < 80 && get("focus") != name; ++presses) {
      const std::string before = get("focus_id");
      key("Tab");
      eventually([&] { return get("focus_id") != before; });
      passed += get("focus") + "; ";
    }
    REQUIRE_MESSAGE(get("focus") == name, passed);
  }

  /// Runs the first command that the palette finds for `words`.
  void command(const std::string& words) const {
    key("ctrl+p");
    await("command");
    type(words);
    expect("at command", "");
  }

  /// Answers the file dialog, which is open or on its way, and waits until the file is written.
  void write_as(const std::filesystem::path& file) const {
    await("file name");
    type(file);
    expect("notice", "Wrote " + file.string());
  }

  bool quits() {
    xdotool({"keydown", "ctrl", "key", "q", "keyup", "ctrl"});
    return exits();
  }
  bool exits() { return program_.exits_cleanly(); }

 private:
  std::string state_file() const { return folder_.path() / "state"; }

  const Desktop& desktop_;
  testing::ScratchFolder folder_;
  Child program_;
};

inline std::string small_transpose(const testing::ScratchFolder& folder) {
  return folder.write("small.toml", "format = 1\ncode = '" + (data_folder() / "kernels/transpose.hip").string() + R"('
grid = [2, 2, 1]
block = [32, 32, 1]
args = [{ buffer = "f32", count = 4096 }, { buffer = "f32", count = 4096 }, { u32 = 64 }]
)");
}

}  // namespace cdnasim::gui
