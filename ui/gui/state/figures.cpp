#include "ui/gui/state/figures.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/analysis/totals.h"
#include "sim/tools/schedule/schedule_report.h"
#include "ui/gui/logic/words.h"

namespace cdnasim::gui {
namespace {

constexpr std::uint64_t kListedWorkgroups = 125'000;  // Result::workgroup_spans has room for at least these.

std::string cycles_text(const LaunchTime& time) {
  return fmt::format("{} at {:.0f} MHz", counted(time.cycles, "cycle"), time.clock_mhz);
}

Figure time_figure(const Run& run) {
  const char* title = run.preview          ? "Time of the first workgroup"
                      : run.replayed       ? "Predicted time of the traced waves"
                      : run.result.sampled ? "Time, partly estimated"
                                           : "Time";
  return {"time", title, time_text(run.result.time_us), cycles_text(launch_time(run.result)), run.result.time_us, true};
}

Figure lds_figure(const Run& run) {
  double lost = 0, busy = 0, unknown = 0;
  for (const BankRow& row : run.lds.rows()) {
    const InstructionStats& stats = run.result.instructions[row.instruction];
    lost += stats.lds_conflict_cycles + stats.lds_unaligned_cycles;
    busy += stats.busy_cycles;
    unknown += row.banks == 0 || stats.unknown_addresses > 0;
  }
  if (run.lds.rows().empty()) return {"lds", "LDS conflicts", "none", "LDS is not used"};
  if (unknown > 0 && lost == 0) return {"lds", "LDS conflicts", "unknown", "addresses are not known"};
  if (lost == 0) return {"lds", "LDS conflicts", "none", "no LDS cycle is lost"};
  return {"lds", "LDS conflicts", percent(share(lost, busy)), "of LDS cycles are lost", share(lost, busy)};
}

Figure l2_figure(const Run& run) {
  if (!why_no_traffic(run).empty()) return {"unknown l2", "L2 hit rate", "unknown", "addresses are not known"};
  const HitCounts l2 = summed_over_xcds(run.result).l2;
  return {"l2",           "L2 hit rate", hit_text(l2), byte_size(run.result.hbm_read_bytes) + " read from HBM",
          -l2.hit_rate(), true};
}

Figure loop_figure(const Run& run) {
  const Loop& loop = run.result.loops.front();
  const double cycles = cycles_a_turn(run, loop);
  const double busy = run.schedule_report ? run.schedule_report->timing.mfma_efficiency : loop.mfma_efficiency;
  const std::string mfma = busy > 0 ? fmt::format(", MFMA {} busy", percent(busy)) : "";
  const char* title = run.schedule ? "Main loop" : "Hottest loop";
  return {"loop", title, rounded(cycles), "cycles a turn" + mfma, cycles, true};
}

/// Saved traces of format 1 may hold a sample that left workgroups out.
bool is_extrapolated(const Run& run) {
  return run.result.sampled && !run.job && run.device.workgroups() < std::min(run.result.workgroups, kListedWorkgroups);
}

}  // namespace

std::vector<Figure> figures_of(const Run& run) {
  std::vector<Figure> figures{time_figure(run)};
  if (run.measured) {  // A thread trace does not hold a kernel's resources.
    figures.push_back({"error", "Prediction against trace", change_text(1, 1 + run.measured->error),
                       "in the mean wave's lifetime", std::abs(run.measured->error), true});
  } else {
    const Occupancy& occupancy = run.result.occupancy;
    figures.push_back({"occupancy", "Occupancy", counted(occupancy.waves_per_simd, "wave"),
                       fmt::format("per SIMD, limited by {}", limits_text(occupancy.limits)),
                       -1.0 * occupancy.waves_per_simd});
  }
  figures.push_back(lds_figure(run));
  if (!run.replayed) figures.push_back(l2_figure(run));
  if (!run.result.loops.empty()) figures.push_back(loop_figure(run));
  return figures;
}

double cycles_a_turn(const Run& run, const Loop& loop) {
  return run.schedule_report ? run.schedule_report->timing.cycles_per_iteration : loop.cycles_per_iteration;
}

std::string_view why_no_traffic(const Run& run) {
  for (InstructionIndex index = 0; index < run.timing.size(); ++index) {
    if (run.timing[index].unit != Unit::Vmem || run.result.instructions[index].unknown_addresses == 0) continue;
    return run.measured ? "A thread trace holds no addresses. Give the kernel's launch file in the launch editor (L)."
                        : "The addresses of some loads or stores are not known.";
  }
  if (run.replayed && summed_over_xcds(run.result).l1_reads.requests() == 0)
    return "No load of the traced waves went through the simulated caches.";
  return {};
}

std::optional<std::int64_t> known_counter(const Run& run, const std::string& name) {
  const auto lacks_addresses = [&](const BankRow& row) {
    return row.banks == 0 || run.result.instructions[row.instruction].unknown_addresses > 0;
  };
  if ((name.starts_with("TCC_") || name.starts_with("TCP_")) && !why_no_traffic(run).empty()) return std::nullopt;
  if (name.starts_with("SQ_LDS_") && std::ranges::any_of(run.lds.rows(), lacks_addresses)) return std::nullopt;
  const auto found = run.result.counters.find(name);
  return found != run.result.counters.end() ? std::optional(found->second) : std::nullopt;
}

std::string coverage_note(const Run& run) {
  const Result& result = run.result;
  if (run.preview) return "Only the first workgroup has run.";
  if (run.replayed) return "Only the traced waves are known. What the other CUs did, and their traffic, is not.";
  if (!result.sampled) return {};
  if (is_extrapolated(run))
    return "When this was saved, only some workgroups ran. All figures are extrapolated from them.";
  return "The launch was sampled: every workgroup was executed, on all XCDs, so the counts are real. Only the times "
         "of the stretches that were skipped are estimated.";
}

std::string_view recording_note(const Run& run) {
  if (!run.result.recording.truncated) return {};
  return run.result.sampled ? "The launch was sampled, so the recording covers only the first stretch that was timed. "
                              "Waves end at that cut. To record all of it, turn off sampling in the launch editor (L)."
                            : "The recording reached its limit before the launch ended. Waves end at that cut.";
}

std::string_view absence_text(const Run& run) {
  if (run.replayed) return "not traced";
  if (run.preview || is_extrapolated(run)) return "not simulated";
  return run.result.workgroup_spans.size() < run.result.workgroups ? "idle, or not listed" : "idle";
}

std::string hit_text(const HitCounts& hits) { return hits.requests() > 0 ? percent(hits.hit_rate()) : "–"; }

std::string time_text(const LaunchTime& time) { return time_text(time.time_us) + " · " + cycles_text(time); }

std::string_view resource_name(std::string_view resource) {
  static const std::map<std::string_view, std::string_view> kNames{
      {"mfma", "Matrix units"},  {"valu", "Vector ALUs"},    {"lds", "LDS"}, {"l1", "L1"}, {"l2", "L2"}, {"hbm", "HBM"},
      {"llc", "Infinity Cache"}, {"atomics", "Atomic units"}};
  const auto found = kNames.find(resource);
  return found != kNames.end() ? found->second : resource;
}

}  // namespace cdnasim::gui
