#include "ui/gui/logic/words.h"

#include <array>
#include <cmath>

#include <fmt/core.h>

namespace cdnasim::gui {
namespace {

std::string three_digits(double value) {
  const double size = std::abs(value);
  return fmt::format("{:.{}f}", value, (size < 9.995) + (size < 99.95));
}

}  // namespace

std::string compact(double value) {
  constexpr std::array kSuffixes{"", "k", "M", "G", "T"};
  if (std::abs(value) < 999.5) {
    const bool whole = std::abs(value) >= 99.95 || std::abs(value - std::round(value)) < 0.05;
    return fmt::format("{:.{}f}", value, whole ? 0 : 1);
  }
  std::size_t power = 0;
  for (; std::abs(value) >= 999.5 && power + 1 < kSuffixes.size(); ++power) value /= 1000;
  return (value == std::round(value) ? fmt::format("{:.0f}", value) : three_digits(value)) + kSuffixes[power];
}

std::string time_text(double microseconds) {
  return microseconds < 999.5 ? three_digits(microseconds) + " µs" : three_digits(microseconds / 1000) + " ms";
}

std::string change_text(double before, double after) {
  if (before == after) return "same";
  if (before == 0) return "new";
  return (after > before ? "+" : "−") + fine_percent(std::abs(after / before - 1));
}

std::string signed_text(double value) { return (value < 0 ? "−" : "+") + compact(std::abs(value)); }

}  // namespace cdnasim::gui
