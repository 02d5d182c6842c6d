#include "sim/report/progress_line.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr int kProgressColumns = 16;
constexpr double kProgressDelay = 1.0;
constexpr double kProgressInterval = 0.1;

// Saves the cursor and turns wrapping off, and the reverse.
constexpr const char* kBeforeProgress = "\0337\033[?7l";
constexpr const char* kAfterProgress = "\033[?7h\0338";
constexpr const char* kEraseRest = "\033[K";

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

bool is_terminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

ProgressLine::ProgressLine() : next_update_(seconds_now() + kProgressDelay) {}

void ProgressLine::erase() {
  if (std::exchange(shown_, false)) std::fputs(kEraseRest, stderr);
}

void ProgressLine::show(std::string_view text) {
  const double now = seconds_now();
  if (now < next_update_ || !is_terminal(STDERR_FILENO)) return;
  next_update_ = now + kProgressInterval;
  shown_ = true;
  std::fputs(fmt::format("{}{}{}{}", kEraseRest, kBeforeProgress, text, kAfterProgress).c_str(), stderr);
}

void ProgressLine::show(const Progress& progress, std::string_view prefix) {
  const double now = seconds_now();
  const std::optional<double> left = time_left_.after(progress.done, now);
  if (now < next_update_) return;
  const std::string bar(static_cast<std::size_t>(progress.done * kProgressColumns), '#');
  const std::string count =
      fmt::format("{} of {} workgroups done", with_commas(progress.workgroups_done), with_commas(progress.workgroups));
  show(left ? fmt::format("{}[{:<{}}] {:.0f}%, {}: {}", prefix, bar, kProgressColumns, 100 * progress.done,
                          time_left_text(*left), count)
            : fmt::format("{}{}, cycle {}", prefix, count, with_commas(progress.cycle)));
}

}  // namespace cdnasim
