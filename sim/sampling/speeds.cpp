#include "sim/sampling/speeds.h"

#include <algorithm>
#include <cmath>

namespace cdnasim {

namespace {

// Part of a workgroup's lead over others of its rank is chance, which does not last. Carrying that forward would pull
// apart workgroups that share data, and dropping the whole lead would keep them closer than they are.
constexpr double kShareOfChance = 0.6;
constexpr double kMostChance = 0.15;

}  // namespace

Census::Census(const Device& device) {
  for (const auto& xcd : device.xcds()) {
    for (const auto& cu : xcd->cus()) {
      std::vector<ComputeUnit::Standing> standings = cu->standings();
      std::ranges::sort(standings, {}, [](const auto& one) { return std::pair(one.begin, one.number); });
      for (Rank rank{0, static_cast<int>(standings.size())}; const ComputeUnit::Standing& one : standings) {
        workgroups[one.number] = {rank, one.running_waves, one.effort, one.time};
        ++rank.older;
      }
      active_cus += standings.empty() ? 0 : 1;
    }
  }
}

Speeds::Speeds(const Census& before, const Census& after, double mean_effort) {
  std::map<Rank, int> counts;
  for (const auto& [number, now] : after.workgroups) {
    const auto earlier = before.workgroups.find(number);
    if (earlier == before.workgroups.end() || now.running_waves == 0) continue;
    const Census::Entry& then = earlier->second;
    if (then.running_waves != now.running_waves || now.time <= then.time) continue;
    own_[number] = (now.effort - then.effort) / (now.time - then.time) / mean_effort;
    if (then.rank != now.rank) continue;
    by_rank_[now.rank] += own_[number];
    ++counts[now.rank];
  }
  // Where most workgroups come and go, the few that stay say nothing about the others of their rank.
  if (2 * own_.size() < after.workgroups.size()) {
    by_rank_.clear();
    return;
  }
  for (auto& [rank, speed] : by_rank_) speed /= counts[rank];
  for (auto& [number, speed] : own_) {
    const auto usual = by_rank_.find(after.workgroups.at(number).rank);
    if (usual != by_rank_.end())
      speed -= std::clamp(kShareOfChance * (speed - usual->second), -kMostChance, kMostChance);
  }
}

double Speeds::of(std::uint64_t workgroup, Rank rank) const {
  if (const auto own = own_.find(workgroup); own != own_.end()) return own->second;
  const auto usual = by_rank_.find(rank);
  return usual != by_rank_.end() ? usual->second : 1;
}

}  // namespace cdnasim
