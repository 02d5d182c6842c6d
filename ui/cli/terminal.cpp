#include "ui/cli/terminal.h"

#include <chrono>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "sim/support/text.h"

namespace cdnasim::ui {
namespace {

constexpr int kBarColumns = 16;
constexpr double kProgressDelay = 1.0;
constexpr double kProgressInterval = 0.1;
constexpr const char* kEraseLine = "\r\033[K";

bool is_terminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

Terminal::Terminal(CommonOptions& options) : next_update_(seconds_now() + kProgressDelay) {
  const char* no_color = std::getenv("NO_COLOR");
  options.report.bold = is_terminal(STDOUT_FILENO) && (no_color == nullptr || *no_color == '\0');
  if (is_terminal(STDERR_FILENO)) options.run.engine.progress = std::bind_front(&Terminal::show_run, this);
}

void Terminal::print(std::string_view text, std::FILE* stream) {
  erase_progress();
  std::fwrite(text.data(), 1, text.size(), stream);
}

void Terminal::erase_progress() {
  if (std::exchange(shown_, false)) std::fputs(kEraseLine, stderr);
}

void Terminal::show_progress(std::string_view text) {
  const double now = seconds_now();
  if (now < next_update_ || !is_terminal(STDERR_FILENO)) return;
  next_update_ = now + kProgressInterval;
  shown_ = true;
  std::fputs(fmt::format("{}{}", kEraseLine, text).c_str(), stderr);
}

bool Terminal::show_run(const Progress& progress) {
  const double now = seconds_now();
  const std::optional<double> left = time_left_.after(progress.done, now);
  if (now < next_update_) return true;
  const std::string bar(static_cast<std::size_t>(progress.done * kBarColumns), '#');
  const std::string count =
      fmt::format("{} of {} workgroups done", with_commas(progress.workgroups_done), with_commas(progress.workgroups));
  show_progress(left ? fmt::format("[{:<{}}] {:.0f}%, {}: {}", bar, kBarColumns, 100 * progress.done,
                                   time_left_text(*left), count)
                     : fmt::format("{}, cycle {}", count, with_commas(progress.cycle)));
  return true;
}

}  // namespace cdnasim::ui
