#include "ui/cli/output.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "sim/support/text.h"

namespace cdnasim::ui {
namespace {

constexpr std::size_t kLineColumns = 100;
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

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void print_json(const Json& object) {
  Json versioned = {{"schema", 1}};
  versioned.update(object);
  print(versioned.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

Json findings_json(const Program& program, const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Json lines = Json::array();
    for (const InstructionIndex index : finding.instructions) lines.push_back(program.instructions[index].line);
    Json entry = {{"kind", finding.kind},
                  {"severity", name_of(finding.severity)},
                  {"lines", lines},
                  {"message", finding.message},
                  {"fix", finding.fix}};
    if (!finding.what_if.empty()) entry["what_if"] = finding.what_if;
    if (finding.cost_us >= 0) entry["cost_us"] = finding.cost_us;
    if (finding.cost >= 0) entry["cost_cycles"] = finding.cost;
    list.push_back(std::move(entry));
  }
  return list;
}

std::string heading(std::string_view text) {
  static const char* const no_color = std::getenv("NO_COLOR");
  static const bool styled = is_terminal(STDOUT_FILENO) && (no_color == nullptr || *no_color == '\0');
  return styled ? fmt::format("\033[1m{}\033[0m", text) : std::string(text);
}

std::string wrapped(std::string_view prefix, std::string_view text) {
  std::string lines(prefix);
  std::size_t column = prefix.size();
  for (const std::string_view word : split(text, ' ')) {
    if (column > prefix.size()) {
      const bool fits = column + 1 + word.size() <= kLineColumns;
      lines += fits ? " " : "\n" + std::string(prefix.size(), ' ');
      column = fits ? column + 1 : prefix.size();
    }
    lines += word;
    column += word.size();
  }
  return lines + "\n";
}

ProgressLine::ProgressLine() : next_update_(seconds_now() + kProgressDelay) {}

ProgressLine::~ProgressLine() {
  if (shown_) std::fputs(kEraseLine, stderr);
}

void ProgressLine::show(std::string_view text) {
  const double now = seconds_now();
  if (now < next_update_ || !is_terminal(STDERR_FILENO)) return;
  next_update_ = now + kProgressInterval;
  shown_ = true;
  std::fputs(fmt::format("{}{}", kEraseLine, text).c_str(), stderr);
}

ProgressCallback ProgressLine::callback() {
  if (!is_terminal(STDERR_FILENO)) return {};
  return [this](const Progress& progress) {
    const double now = seconds_now();
    const std::optional<double> left = time_left_.after(progress.done, now);
    if (now < next_update_) return true;
    const std::string estimate =
        left ? fmt::format(
                   "[{:<{}}] {:.0f}%, {}: ", std::string(static_cast<std::size_t>(progress.done * kBarColumns), '#'),
                   kBarColumns, 100 * progress.done, time_left_text(*left))
             : "";
    const std::string cycle = left ? "" : ", cycle " + with_commas(progress.cycle);
    show(fmt::format("{}{} of {} workgroups done{}", estimate, with_commas(progress.workgroups_done),
                     with_commas(progress.workgroups), cycle));
    return true;
  };
}

}  // namespace cdnasim::ui
