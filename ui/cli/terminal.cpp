#include "ui/cli/terminal.h"

#include <cstdlib>

#include <unistd.h>

namespace cdnasim::ui {

Terminal::Terminal(CommonOptions& options) {
  const char* no_color = std::getenv("NO_COLOR");
  options.report.bold = is_terminal(STDOUT_FILENO) && (no_color == nullptr || *no_color == '\0');
  if (!is_terminal(STDERR_FILENO)) return;
  options.run.engine.progress = [this](const Progress& progress) {
    progress_.show(progress);
    return true;
  };
}

void Terminal::print(std::string_view text, std::FILE* stream) {
  progress_.erase();
  std::fwrite(text.data(), 1, text.size(), stream);
}

}  // namespace cdnasim::ui
