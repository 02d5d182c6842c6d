#include "sim/tools/replay/queue_durations.h"

#include <algorithm>
#include <map>

namespace cdnasim {
namespace {

/// The address unit alone keeps instructions up to 16 cycles apart, give or take a slot.
constexpr Cycle kLongestSpacing = 20;

}  // namespace

QueueDurations queue_durations(const Recording& recording, std::span<const Unit> units, int depth) {
  std::map<std::pair<int, int>, std::multimap<Cycle, const Event*>> issues_by_cu;
  for (const WaveTrace& wave : recording.waves) {
    auto& issues = issues_by_cu[{wave.xcd, wave.cu}];
    for (const Event& event : wave.events) {
      if (units[event.instruction] == Unit::Vmem) issues.emplace(event.issue(), &event);
    }
  }
  QueueDurations durations;
  for (const auto& [cu, issues] : issues_by_cu) {
    if (std::ssize(issues) <= depth) continue;
    auto leaving = issues.begin();
    for (auto entering = std::next(leaving, depth); entering != issues.end(); ++entering, ++leaving) {
      const Cycle blocked = entering->first - std::max(entering->second->attempt, std::prev(entering)->first);
      if (blocked > kLongestSpacing) durations[leaving->second] = entering->first - leaving->first;
    }
  }
  return durations;
}

}  // namespace cdnasim
