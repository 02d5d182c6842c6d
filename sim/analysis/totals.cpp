#include "sim/analysis/totals.h"

#include "sim/support/ranking.h"

namespace cdnasim {

bool is_saturated(const Result& result) {
  return !result.utilization.empty() && result.utilization.front().busy >= kSaturated;
}

std::int64_t counter_of(const Result& result, const std::string& name, std::int64_t absent) {
  const auto found = result.counters.find(name);
  return found != result.counters.end() ? found->second : absent;
}

double per_wave(const Result& result, std::int64_t total) {
  return static_cast<double>(total) / std::max<double>(counter_of(result, "SQ_WAVES"), 1);
}

XcdStats summed_over_xcds(const Result& result) {
  XcdStats all;
  for (const XcdStats& xcd : result.xcd_stats) {
    all.workgroups += xcd.workgroups;
    all.l1_reads += xcd.l1_reads;
    all.l2_reads += xcd.l2_reads;
    all.l2 += xcd.l2;
    all.fabric_read_bytes += xcd.fabric_read_bytes;
    all.fabric_write_bytes += xcd.fabric_write_bytes;
    all.l1_sets.resize(std::max(all.l1_sets.size(), xcd.l1_sets.size()));
    for (std::size_t set = 0; set < xcd.l1_sets.size(); ++set) all.l1_sets[set] += xcd.l1_sets[set];
  }
  return all;
}

std::vector<Cause> ranked_causes(const CauseCycles& cycles) {
  std::vector<Cause> causes;
  for (int cause = 0; cause < kCauses; ++cause) {
    if (cycles[cause] > 0) causes.push_back(static_cast<Cause>(cause));
  }
  rank_by(causes, [&](Cause cause) { return cycles.of(cause); });
  return causes;
}

}  // namespace cdnasim
