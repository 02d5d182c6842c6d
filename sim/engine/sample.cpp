#include "sim/engine/sample.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/engine/context.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr double kShareOnAllXcds = 0.008;
constexpr double kMostOnAllXcds = 2e6;
constexpr double kShareOnOneXcd = 0.085;
constexpr double kMostOnOneXcd = 8e6;
constexpr double kMostWorkgroups = 100'000;  // Each needs its span, of which an XCD keeps a limited number.

/// The rounds that run lie in this many runs, from the first round to the last. Neighbours share cached data, and
/// distant ones show how the work changes over the grid.
constexpr std::uint64_t kRuns = 4;

/// The steady time from one round to the next.
double round_cycles(const Sample& sample, const std::vector<WorkgroupSpan>& spans) {
  const auto mean = [&](std::uint64_t round, Cycle WorkgroupSpan::* time) {
    double sum = 0;
    for (std::uint64_t i = 0; i < sample.round; ++i) sum += static_cast<double>(spans[round * sample.round + i].*time);
    return sum / static_cast<double>(sample.round);
  };
  const std::uint64_t last = sample.rounds_run - 1;
  if (last == 0) return mean(0, &WorkgroupSpan::end) - mean(0, &WorkgroupSpan::begin);
  // Only the first round finds the caches empty.
  if (last < kRuns) return (mean(last, &WorkgroupSpan::end) - mean(0, &WorkgroupSpan::end)) / static_cast<double>(last);
  // The first round fills an empty GPU and the last leaves one, so neither is typical.
  return (mean(last, &WorkgroupSpan::begin) - mean(1, &WorkgroupSpan::begin)) / static_cast<double>(last - 1);
}

class Scale {
 public:
  Scale(std::uint64_t all, std::uint64_t run) : all_(all), run_(run) {}

  double factor() const { return static_cast<double>(all_) / static_cast<double>(run_); }

  /// Exact where every workgroup counted the same.
  void operator()(std::int64_t& count) const { count = std::llround(static_cast<long double>(count) / run_ * all_); }

  void operator()(HitCounts& counts) const { (*this)(counts.hits, counts.misses); }

  void operator()(CauseCycles& causes) const {
    for (Cycle& cycles : causes) (*this)(cycles);
  }

  template <class Item>
  void operator()(std::vector<Item>& items) const {
    for (Item& item : items) (*this)(item);
  }

  void operator()(WaitEdge& edge) const { (*this)(edge.cycles); }

  void operator()(InstructionStats& s) const {
    (*this)(s.executions, s.taken, s.cycles, s.busy_cycles, s.lds_conflict_cycles, s.lds_unaligned_cycles,
            s.unknown_addresses, s.lines);
  }

  void operator()(XcdStats& s) const {
    (*this)(s.workgroups, s.l1_reads, s.l2_reads, s.l2, s.l2_channels, s.l1_sets, s.fabric_read_bytes,
            s.fabric_write_bytes);
  }

  void operator()(auto& first, auto& second, auto&... more) const {
    (*this)(first);
    (*this)(second, more...);
  }

 private:
  std::uint64_t all_, run_;
};

std::uint64_t share_of_xcd(std::uint64_t workgroups, int xcd, int xcds) { return (workgroups + xcds - 1 - xcd) / xcds; }

}  // namespace

std::uint64_t Sample::position_in_launch(std::uint64_t position) const {
  const std::uint64_t skipped = rounds - rounds_run;
  if (position >= rounds_run * round) return position + skipped * round;
  const std::uint64_t runs = std::min(kRuns, rounds_run);
  const std::uint64_t run = position / round * runs / rounds_run;
  return position + (runs > 1 ? skipped * run / (runs - 1) : 0) * round;
}

std::optional<Sample> plan_sample(const LaunchContext& launch, std::int64_t instructions_per_workgroup) {
  const Machine::Device& device = launch.machine.device;
  const auto& recorded = launch.options.record.cus;
  const int xcd = recorded.empty() ? 0 : recorded.front().xcd;
  const double total =
      static_cast<double>(instructions_per_workgroup) * static_cast<double>(launch.dispatch.workgroups);
  const bool one_xcd_recorded = std::ranges::all_of(recorded, [&](CuId cu) { return cu.xcd == xcd; });
  if (total < kLeastSampledInstructions || !one_xcd_recorded || xcd >= device.xcds) return std::nullopt;

  const std::uint64_t share = share_of_xcd(launch.dispatch.workgroups, xcd, device.xcds);
  const std::uint64_t round = std::uint64_t{1} * launch.occupancy.workgroups_per_cu * device.cus_per_xcd;
  const double instructions = std::min(total * kShareOnOneXcd, kMostOnOneXcd);
  const double affordable = std::min(instructions / static_cast<double>(instructions_per_workgroup), kMostWorkgroups);
  const double affordable_rounds = (affordable - static_cast<double>(share % round)) / static_cast<double>(round);
  return Sample{
      .xcd = xcd,
      .instructions_on_all_xcds = static_cast<std::int64_t>(std::min(total * kShareOnAllXcds, kMostOnAllXcds)),
      .round = round,
      .rounds = share / round,
      .rounds_run = std::min(share / round, static_cast<std::uint64_t>(std::max(std::round(affordable_rounds), 1.0))),
      .tail = share % round};
}

double extrapolate(const Sample& sample, Result& result) {
  if (const std::uint64_t skipped = sample.rounds - sample.rounds_run; skipped > 0) {
    result.cycles += std::llround(static_cast<double>(skipped) * round_cycles(sample, result.workgroup_spans));
  }
  const std::uint64_t run = sample.workgroups_run();
  const Scale scale(result.workgroups, run);
  scale(result.simd_active_cycles, result.wave_cycles, result.llc_reads, result.hbm_read_bytes, result.hbm_write_bytes,
        result.instructions, result.waits);
  for (auto& [name, count] : result.counters) scale(count);
  const XcdStats sampled = result.xcd_stats[sample.xcd];
  for (int xcd = 0; xcd < result.xcds; ++xcd) {
    Scale(share_of_xcd(result.workgroups, xcd, result.xcds), run)(result.xcd_stats[xcd] = sampled);
  }
  result.sampled = true;
  result.assumptions.push_back(fmt::format(
      "Sampled: {} of {} workgroups ran, on XCD {}, and all figures are extrapolated from them. --full runs every one.",
      with_commas(static_cast<std::int64_t>(run)), with_commas(static_cast<std::int64_t>(result.workgroups)),
      sample.xcd));
  return scale.factor();
}

}  // namespace cdnasim
