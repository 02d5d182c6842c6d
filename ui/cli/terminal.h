// What a command prints through.
#pragma once

#include <cstdio>
#include <memory>
#include <string_view>

#include "sim/support/time_left.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {

/// Standard output and error. On a terminal, a line of progress appears after a second, until something is printed.
class Terminal {
 public:
  /// Sets the style of headings and the progress callback in `options` to suit the streams.
  explicit Terminal(CommonOptions& options);
  ~Terminal() { erase_progress(); }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  void print(std::string_view text, std::FILE* stream = stdout);
  void show_progress(std::string_view text);

 private:
  bool show_run(const Progress& progress);
  void erase_progress();

  double next_update_;
  bool shown_ = false;
  TimeLeft time_left_;
};

/// Makes `action` what the command does, and returns the arguments for its options to fill in.
template <class Arguments>
Arguments& set_action(Command& command, ExitStatus (*action)(Arguments&, Terminal&)) {
  const auto arguments = std::make_shared<Arguments>();
  command.action([arguments, action] {
    Terminal terminal(*arguments);
    return action(*arguments, terminal);
  });
  return *arguments;
}

}  // namespace cdnasim::ui
