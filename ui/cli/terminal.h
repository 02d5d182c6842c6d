// What a command prints through.
#pragma once

#include <cstdio>
#include <memory>
#include <string_view>

#include "sim/report/progress_line.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {

/// Standard output and error. On a terminal, a line of progress appears after a second, until something is printed.
class Terminal {
 public:
  /// Sets the style of headings and the progress callback in `options` to suit the streams.
  explicit Terminal(CommonOptions& options);

  void print(std::string_view text, std::FILE* stream = stdout);
  void show_progress(std::string_view text) { progress_.show(text); }

 private:
  ProgressLine progress_;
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
