#include "ui/gui/logic/launch_rows.h"

#include <algorithm>

namespace cdnasim::gui {
namespace {

constexpr std::size_t kLongestLoop = 64;

}  // namespace

std::vector<LaunchRow> fold_launches(std::span<const std::size_t> launches) {
  std::vector<LaunchRow> rows;
  for (std::size_t at = 0; at < launches.size();) {
    const auto rest = launches.subspan(at);
    // The loop that saves most rows.
    std::size_t period = 1, count = 1;
    for (std::size_t tried = 1; tried <= std::min(kLongestLoop, rest.size() / 2); ++tried) {
      const auto repeating = std::ranges::mismatch(rest, rest.subspan(tried)).in1 - rest.begin();
      const std::size_t repeats = static_cast<std::size_t>(repeating) / tried;
      if (repeats * tried <= (count - 1) * period) continue;
      period = tried;
      count = repeats + 1;
    }
    for (std::size_t place = 0; place < period; ++place) rows.push_back({at + place, period, count, place});
    at += period * count;
  }
  return rows;
}

}  // namespace cdnasim::gui
