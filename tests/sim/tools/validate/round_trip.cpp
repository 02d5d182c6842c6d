#include "tests/sim/tools/validate/round_trip.h"

#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "sim/support/text.h"
#include "sim/tools/validate/calibration.h"

namespace cdnasim::testing {

namespace {

constexpr int kStreamedBytes = 3;  ///< Which argument of bandwidth.hip.

}  // namespace

Job probe_job(const std::filesystem::path& file, const std::string& gpu) {
  static std::map<std::pair<std::filesystem::path, std::string>, Job> compiled;
  const Launch launch = read_launch(file);
  const std::pair key(launch.code, gpu);
  if (!compiled.contains(key)) compiled[key] = prepare({.input = file, .gpu = gpu});
  Job job = compiled[key];
  job.launch = launch;
  return job;
}

MachineValues other_machine(const std::string& gpu) {
  MachineValues truth{
      {"dispatch.jitter", "600"},
      {"dispatch.workgroup_interval", "11.5"},
      {"hbm.efficiency", "0.78"},
      {"hbm.latency_ns", "150"},
      {"hbm.refresh_interval_ns", "3000"},
      {"hbm.refresh_ns", "280"},
      {"host.latency_ns", "800"},
      {"instruction_cache.prefetch_lines", "3"},
      {"l1.latency", "132"},
      {"l2.latency", "260"},
      {"l2.merge_cycles", "3"},
      {"l2.misses_per_channel", "200"},
      {"l2.scalar_latency", "200"},
      {"l2.store_latency", "360"},
      {"lds.latency", "64"},
      {"lds.merges_narrow_writes", "false"},
      {"lds.misaligned_cycles", "48"},
      {"lds.queue", "6"},
      {"lds.queue_linger", "32"},
      {"lds.read_b96.groups", "eighths"},
      {"lds.swizzle", "4"},
      {"lds.write_b64.groups", "whole"},
      {"lds.write_b96.groups", "crossed_eighths"},
      {"lds.write_latency", "28"},
      {"llc.atomic_ns", "5.5"},
      {"llc.latency_ns", "90"},
      {"llc.same_line_atomic_ns", "12.3"},
      {"llc.spread_ns", "25"},
      {"scalar_cache.latency", "60"},
      {"tlb.entries", "48"},
      {"tlb.miss_ns", "60"},
      {"valu.slow", "12"},
  };
  const std::map<std::string, double> factors{
      {"clock.launch_us", 1.5},
      {"clock.write_back_us_per_mb", 1.4},
      {"fabric.read_gb_per_s", 0.85},
      {"fabric.write_gb_per_s", 1.15},
      {"hbm.queue_ns", 1.3},
      {"l2.dirty_bytes", 1.25},
      {"l2.invalidate_ns", 1.5},
      {"l2.write_back_ns", 1.75},
      {"l2.write_bytes_per_cycle", 0.75},
      {"llc.gb_per_s", 0.85},
      {"llc.queue_ns", 1.4},
      {"power.budget_w", 0.8},
      {"power.l2_pj_per_byte", 1.3},
      {"power.lds_pj_per_byte", 1.25},
      {"power.product_pj_32_bit", 1.2},
      {"power.product_pj_4_bit", 0.8},
      {"power.product_pj_8_bit", 1.2},
      {"power.product_pj_int8", 1.3},
  };
  for (const MachineValue& value : list_machine_values(gpu)) {
    if (factors.contains(value.key))
      truth[value.key] = fmt::format("{:.8g}", *parse_real(value.value) * factors.at(value.key));
  }
  return truth;
}

ValidationReport RoundTrip::run(const std::vector<std::filesystem::path>& probes,
                                const ValidationOptions& options) const {
  std::vector<std::string> settings;
  settings.reserve(truth.size());
  for (const auto& [key, value] : truth) settings.push_back(fmt::format("{}={}", key, value));
  std::vector<validation::MeasuredProbe> measured;
  for (const std::filesystem::path& file : probes) {
    Job job = probe_job(file, gpu);
    const Probe probe = read_probe(job.launch);
    if (probe.simulated_duration > 0) job.launch.grid[0] /= shrink;
    if (job.program->name == "bandwidth") job.launch.arguments[kStreamedBytes].bits /= shrink;
    Probe longer = probe;
    longer.simulated_duration *= stretch;
    measured.push_back(validation::simulate_probe(job, longer, settings, options.run));
    measured.back().probe = probe;
  }
  ValidationReport report;
  for (std::vector<ProbedValue>& values : validation::find_machine_values(measured, options))
    report.launches.push_back({.gpu_argument = gpu, .source = "a \"simulated\" GPU", .probed = std::move(values)});
  return report;
}

}  // namespace cdnasim::testing
