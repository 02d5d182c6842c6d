#include "sim/tools/validate/probes.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/launch/element_type.h"
#include "sim/launch/npy.h"
#include "sim/support/files.h"
#include "sim/support/statistics.h"

namespace cdnasim::validation {
namespace {

/// The clock that a GPU settles at. The simulator's follows a launch's mean power, its start and end included, so
/// those are cancelled between a shorter launch and a longer one. Zero if the launch ends at once.
double settled_mhz(const Job& job, std::uint32_t duration, const RunOptions& options) {
  // Even a short launch is over this part of the budget, so its clock shows its power. A result has whole MHz, so the
  // peak is raised, and nothing that takes a fixed time may then count.
  constexpr double kBudgetShare = 0.25, kPeakMhz = 10'000;
  const MemoryValues& memory = job.machine->memory;
  const double budget = std::max(1.0, memory.power.budget_w * kBudgetShare * kPeakMhz / memory.clock.peak_mhz);
  Job trial = with_settings(
      job, {fmt::format("power.budget_w={}", std::min(budget, 1e5)), fmt::format("clock.peak_mhz={}", kPeakMhz),
            "clock.launch_us=0", "clock.mhz=0", "l2.always_hits=true", "tlb.miss_ns=0"});
  double energy = 0, cycles = 0;
  for (const int halves : {1, 2}) {
    trial.launch.arguments[kProbeDuration].bits = std::uint64_t{duration} * halves / 2;
    const Result result = simulate(trial, options);
    const double sign = halves == 1 ? -1 : 1;
    const double watts = trial.machine->memory.power.budget_w * std::pow(kPeakMhz / result.clock_mhz, 2) *
                         memory.clock.peak_mhz / kPeakMhz;
    energy += sign * watts * static_cast<double>(result.cycles);
    cycles += sign * static_cast<double>(result.simd_active_cycles) / (job.machine->cus() * kSimdsPerCu);
  }
  if (cycles <= 0) return 0;
  return memory.clock.peak_mhz / std::sqrt(std::max(1.0, energy / cycles / memory.power.budget_w));
}

}  // namespace

bool MeasuredProbe::has_readings() const {
  return std::ranges::any_of(readings, [](double value) { return value != 0; });
}

double MeasuredProbe::reading() const { return probe.method == Probe::Method::Time ? time_us : median(readings); }

std::vector<double> readings_in(const Job& job, const std::string& bytes) {
  const ElementType type = job.launch.arguments[kProbeReadings].buffer->type;
  std::vector<double> values(bytes.size() / size_of(type));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = decode_element(type, element_at(type, bytes, i));
    values[i] = std::isfinite(value) ? value : 0;
  }
  return values;
}

MeasuredProbe simulate_probe(const Job& job, const Probe& probe, const std::vector<std::string>& settings,
                             const RunOptions& options) {
  Job trial = with_settings(job, settings);
  for (LaunchArgument& argument : trial.launch.arguments) {
    if (argument.buffer) argument.buffer->save.clear();
  }
  RunOptions run{.engine = options.engine};
  run.engine.allow_sampling = false;
  run.engine.first_workgroups = 0;
  if (probe.method == Probe::Method::Clock) return {job, probe, {settled_mhz(trial, probe.simulated_duration, run)}};
  if (probe.simulated_duration > 0) trial.launch.arguments[kProbeDuration].bits = probe.simulated_duration;
  // Through a file, because on_buffer copies every buffer, and some probes walk hundreds of megabytes.
  const TemporaryFolder folder;
  BufferSpec& readings = *trial.launch.arguments[kProbeReadings].buffer;
  readings.save = folder.path() / "readings.npy";
  const double time_us = simulate(trial, run).time_us;
  return {job, probe, readings_in(job, read_npy(readings.save, readings.type)), time_us};
}

}  // namespace cdnasim::validation
