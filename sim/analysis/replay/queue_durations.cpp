#include "sim/analysis/replay/queue_durations.h"

#include <algorithm>
#include <map>

namespace cdnasim {
namespace {

/// Arbitration and the address unit explain a shorter stall.
constexpr std::uint32_t kLongStall = 64;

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
      if (entering->second->stall >= kLongStall) durations[leaving->second] = entering->first - leaving->first;
    }
  }
  return durations;
}

}  // namespace cdnasim
