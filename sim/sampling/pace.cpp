#include "sim/sampling/pace.h"

#include <algorithm>
#include <cmath>

namespace cdnasim {
namespace {

// How far two intervals may differ and still be alike.
constexpr double kMixTolerance = 0.1;  // The share of the effort that goes to other steps.
constexpr double kOccupancyTolerance = 0.04;
constexpr double kHitRateTolerance = 0.03;
constexpr double kSaturatedTolerance = 0.04;  // Of a resource's utilization. An idle one may differ by more.
constexpr double kIdleTolerance = 0.15;

double mix_distance(const Numbers& first, const Numbers& second) {
  return Numbers(std::abs(first / first.sum() - second / second.sum())).sum() / 2 / kMixTolerance;
}

double utilization_distance(double first, double second) {
  const double load = std::min(std::max(first, second), 1.0);
  return std::abs(first - second) / std::lerp(kIdleTolerance, kSaturatedTolerance, load);
}

double hit_rate_distance(const Interval& first, const Interval& second, int level) {
  const double fewest = std::min(first.lookups[level], second.lookups[level]);
  if (fewest == 0) return 0;
  const double difference = first.misses[level] / first.lookups[level] - second.misses[level] / second.lookups[level];
  return std::abs(difference) / (kHitRateTolerance + 2 / std::sqrt(fewest));
}

}  // namespace

Pace::Pace(const LaunchContext& launch, Interval timed)
    : timed_(std::move(timed)), stalls_(timed_.stalls.size()), efforts_(launch.ops.size() + 1) {
  const Numbers executions = timed_.total_executions();
  for (std::size_t step = 0; step < efforts_.size(); ++step) {
    const bool holds = step < launch.ops.size() && launch.ops[step].timing.kind != TimingKind::Barrier;
    efforts_[step] = holds ? launch.ops[step].hold : 0;
    for (std::size_t entry = step * kCauses; entry < (step + 1) * kCauses; ++entry) {
      if (executions[step] > 0) stalls_[entry] = timed_.stalls[entry] / executions[step];
      efforts_[step] += stalls_[entry];
    }
  }
  spent_ = executions * efforts_;
  total_spent_ = spent_.sum();
}

void Pace::fill_in(const Pace& other) {
  for (std::size_t step = 0; step < efforts_.size(); ++step) {
    if (has_timed(step) || !other.has_timed(step)) continue;
    efforts_[step] = other.efforts_[step];
    std::copy_n(&other.stalls_[step * kCauses], kCauses, &stalls_[step * kCauses]);
  }
}

Numbers Pace::effort_per_cycle() const {
  Numbers efforts(timed_.executions.size());
  for (std::size_t xcd = 0; xcd < efforts.size(); ++xcd) efforts[xcd] = (timed_.executions[xcd] * efforts_).sum();
  return efforts / timed_.xcd_cycles;
}

double Pace::recurrence(std::size_t step) const { return total_spent_ * efforts_[step] / spent_[step]; }

double Pace::period() const {
  std::vector<std::pair<double, double>> steps;
  for (std::size_t step = 0; step < spent_.size(); ++step) {
    if (spent_[step] > 0) steps.emplace_back(recurrence(step), spent_[step]);
  }
  std::ranges::sort(steps);
  double left = total_spent_ / 2;
  for (const auto& [cycles, spent] : steps) {
    left -= spent;
    if (left <= 0) return cycles;
  }
  return 0;
}

double Pace::cycles_of(const Interval& work) const {
  return (work.total_executions() * efforts_).sum() / total_spent_ * timed_.cycles;
}

/// The busy cycles of the busiest of its kind.
double Pace::busiest(const Interval& work, int resource) const {
  return work.busy[resource].max() / (resource < Interval::L2Channel ? timed_.cu_cycles / timed_.cycles : 1);
}

Numbers Pace::stalls_of(const Interval& work) const {
  const Numbers executions = work.total_executions();
  Numbers stalls = stalls_;
  for (std::size_t entry = 0; entry < stalls.size(); ++entry) stalls[entry] *= executions[entry / kCauses];
  return stalls;
}

Numbers Pace::extra_misses(const Interval& work) const {
  Numbers extra(Interval::Levels);
  for (int level = 0; level < Interval::Levels; ++level) {
    if (timed_.lookups[level] > 0)
      extra[level] = work.misses[level] - work.lookups[level] * timed_.misses[level] / timed_.lookups[level];
  }
  return extra;
}

bool Pace::has_mix_of(const Interval& work) const {
  return mix_distance(spent_, work.total_executions() * efforts_) <= 1;
}

double Pace::interleaving_distance(const Interval& work) const {
  return std::max(hit_rate_distance(timed_, work, Interval::L1), hit_rate_distance(timed_, work, Interval::L2));
}

double Pace::distance(const Interval& work) const {
  const double cycles = cycles_of(work);
  if (!(cycles > 0)) return HUGE_VAL;
  const double crowding = work.workgroup_cycles / work.cycles / (timed_.workgroup_cycles / timed_.cycles);
  double distance = std::max(std::abs(std::log(crowding)) / kOccupancyTolerance,
                             mix_distance(spent_, work.total_executions() * efforts_));
  for (int resource = 0; resource < Interval::Resources; ++resource) {
    distance = std::max(
        distance, utilization_distance(busiest(timed_, resource) / timed_.cycles, busiest(work, resource) / cycles));
  }
  for (int level = 0; level < Interval::Levels; ++level) {
    distance = std::max(distance, hit_rate_distance(timed_, work, level));
  }
  return distance;
}

}  // namespace cdnasim
