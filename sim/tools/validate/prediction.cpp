#include "sim/tools/validate/prediction.h"

#include <algorithm>
#include <array>

#include "model/machine/machine.h"
#include "sim/tools/validate/active_lanes.h"

namespace cdnasim::validation {
namespace {

using Figure = std::optional<double>;

Figure counted_in(const Prediction& prediction, const char* counter) {
  const auto found = prediction.counters.find(counter);
  return found == prediction.counters.end() ? Figure() : static_cast<double>(found->second);
}

Figure scaled(Figure figure, double factor) { return figure ? Figure(*figure * factor) : figure; }

/// As a percentage of GRBM_GUI_ACTIVE in so many units. That counter also runs for the fixed cost of the launch.
Figure percent_of_time(const Prediction& prediction, Figure cycles, int units) {
  return scaled(cycles, 100 / (prediction.time_us * prediction.clock_mhz * units));
}

Figure fetched_kib(const Prediction& it) { return scaled(counted_in(it, "TCC_EA0_RDREQ"), kLineBytes / 1024.0); }
Figure written_kib(const Prediction& it) { return scaled(counted_in(it, "TCC_EA0_WRREQ"), kLineBytes / 2048.0); }

Figure l2_hit_percent(const Prediction& it) {
  return scaled(counted_in(it, "TCC_HIT"), 100 / std::max(1.0, counted_in(it, "TCC_REQ").value_or(0)));
}

Figure conflicts_per_access(const Prediction& it) {
  const Figure conflicts = counted_in(it, "SQ_LDS_BANK_CONFLICT");
  return scaled(conflicts, 1 / std::max(1.0, counted_in(it, "SQ_LDS_IDX_ACTIVE").value_or(0) - conflicts.value_or(0)));
}

struct DerivedMetric {
  std::string_view name;
  Figure (*of)(const Prediction&);
};

// The definitions are those of counter_defs.yaml in rocprofiler-sdk. Counters of waves are in units of 4 cycles, and a
// CU has 32 slots.
constexpr auto kDerivedMetrics = std::to_array<DerivedMetric>({
    {"OccupancyPercent",
     [](const Prediction& it) { return percent_of_time(it, counted_in(it, "SQ_WAVE_CYCLES"), it.cus * 32 / 4); }},
    {"VALUBusy",
     [](const Prediction& it) { return percent_of_time(it, counted_in(it, "SQ_ACTIVE_INST_VALU"), it.cus); }},
    {"VALUUtilization", [](const Prediction& it) { return scaled(it.active_lanes(), 100); }},
    {"MfmaUtil",
     [](const Prediction& it) {
       return percent_of_time(it, counted_in(it, "SQ_VALU_MFMA_BUSY_CYCLES"), it.cus * kSimdsPerCu);
     }},
    {"LDSBankConflict",
     [](const Prediction& it) { return percent_of_time(it, counted_in(it, "SQ_LDS_BANK_CONFLICT"), it.cus); }},
    {"LdsBankConflict", conflicts_per_access},
    {"L2CacheHit", l2_hit_percent},
    {"FETCH_SIZE", fetched_kib},
    {"FetchSize", fetched_kib},
    {"WRITE_SIZE", written_kib},
    {"WriteSize", written_kib},
    {"MemUnitStalled",
     [](const Prediction& it) { return percent_of_time(it, it.stalled_cycles(), it.shader_engines); }},
});

}  // namespace

std::optional<double> Prediction::find(const std::string& name) const {
  const auto* metric = std::ranges::find(kDerivedMetrics, name, &DerivedMetric::name);
  return metric != kDerivedMetrics.end() ? metric->of(*this) : counted_in(*this, name.c_str());
}

std::vector<std::string> derived_metric_names() {
  std::vector<std::string> names;
  names.reserve(kDerivedMetrics.size());
  for (const DerivedMetric& metric : kDerivedMetrics) names.emplace_back(metric.name);
  return names;
}

Prediction prediction_of(const Job& job, const Result& result, const RunOptions& options) {
  const Machine& machine = *job.machine;
  return {.time_us = result.time_us,
          .clock_mhz = result.clock_mhz,
          .cus = machine.cus(),
          .shader_engines = machine.device.xcds * machine.device.shader_engines,
          .counters = result.counters,
          .sampled = result.sampled,
          .active_lanes = [&] { return active_lane_share(job, options); },
          .stalled_cycles = [&] { return l1_stalled_cycles(result); }};
}

double l1_stalled_cycles(const Result& result) {
  const auto l1 = std::ranges::find(result.utilization, "l1", &Utilization::resource);
  const double waiting = static_cast<double>(result.wave_cycles.of(Cause::MemoryQueue)) /
                         static_cast<double>(std::max<Cycle>(result.wave_cycles.total(), 1));
  return waiting * (1 - l1->busy) * static_cast<double>(result.cycles);
}

}  // namespace cdnasim::validation
