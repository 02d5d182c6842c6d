#include "sim/sampling/speeds.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cdnasim {

namespace {

/// A larger lead over the others of a rank is never chance.
constexpr double kMostChance = 0.15;

/// Even a lead that lasts from one interval to the next comes and goes, but only in timed cycles: the engine's state
/// stands still while work is skipped. With a share f timed, a workgroup wanders as far as it would in a full run if it
/// keeps sqrt(f) / (1 + sqrt(f)) of its lead meanwhile. That is 0.24 to 0.41 for the shares that occur.
constexpr double kLeadKept = 0.3;

}  // namespace

Census::Census(const Device& device) : now(device.now()) {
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

void Speeds::update(const Census& before, const Census& after, double mean_effort) {
  by_rank_.clear();
  own_.clear();
  climbing_.clear();
  if (before.now != std::exchange(updated_, after.now)) leads_.clear();
  std::map<Rank, int> counts;
  for (const auto& [number, now] : after.workgroups) {
    const auto earlier = before.workgroups.find(number);
    if (earlier == before.workgroups.end() || now.running_waves == 0) continue;
    const Census::Entry& then = earlier->second;
    if (then.running_waves != now.running_waves || now.time <= then.time) continue;
    own_[number] = (now.effort - then.effort) / (now.time - then.time) / mean_effort;
    if (now.rank.older < then.rank.older) climbing_.insert(number);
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
  discount_chance(after);
}

/// Carrying a chance lead forward would pull apart workgroups that share data, and dropping a lasting one would keep
/// them closer than they are. So leads are scaled down to the spread of those that last.
void Speeds::discount_chance(const Census& census) {
  const std::map<std::uint64_t, double> earlier = std::exchange(leads_, {});
  for (const auto& [number, speed] : own_) {
    const auto usual = by_rank_.find(census.workgroups.at(number).rank);
    if (usual == by_rank_.end()) continue;
    const double lead = leads_[number] = std::clamp(speed - usual->second, -kMostChance, kMostChance);
    if (const auto before = earlier.find(number); before != earlier.end()) {
      covariance_ += before->second * lead;
      variance_ += before->second * before->second;
    }
  }
  // Chance lies in where an interval's ends fall, so by itself it correlates neighbouring intervals by -1/2.
  const double lasting = variance_ > 0 ? std::sqrt(std::clamp((2 * covariance_ / variance_ + 1) / 3, 0.0, 1.0)) : 0;
  for (const auto& [number, lead] : leads_) own_[number] -= (1 - kLeadKept * lasting) * lead;
}

std::optional<double> Speeds::of(std::uint64_t workgroup, Rank rank) const {
  if (const auto own = own_.find(workgroup); own != own_.end()) return own->second;
  const auto usual = by_rank_.find(rank);
  return usual != by_rank_.end() ? std::optional(usual->second) : std::nullopt;
}

}  // namespace cdnasim
