#include "sim/analysis/time_change.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"

namespace cdnasim {

std::string_view name_of(TimeVerdict verdict) {
  if (verdict == TimeVerdict::Same) return "same";
  return verdict == TimeVerdict::Faster ? "faster" : "slower";
}

std::string LaunchTime::text() const {
  return fmt::format("{} ({} at {:.0f} MHz)", microseconds(time_us), counted(cycles, "cycle"), clock_mhz);
}

LaunchTime launch_time(const Result& result) {
  return {result.time_us, result.noise, result.cycles, result.clock_mhz, result.cache_state};
}

std::string TimeChange::text() const {
  if (verdict != TimeVerdict::Same) return fmt::format("{} {}", fine_percent(std::abs(change)), name_of(verdict));
  if (change == 0) return "no different";
  return fmt::format("no different ({}{}, within the noise of {})", change < 0 ? '-' : '+',
                     fine_percent(std::abs(change)), fine_percent(noise));
}

std::string TimeChange::short_text() const {
  return verdict == TimeVerdict::Same ? "same" : (change < 0 ? "-" : "+") + fine_percent(std::abs(change));
}

TimeChange time_change(NoisyTime a, NoisyTime b) {
  TimeChange result{.change = share(b.time - a.time, a.time), .noise = std::max(a.noise, b.noise)};
  // Of the longer time, so that swapping A and B cannot turn a difference into none.
  if (std::abs(b.time - a.time) > result.noise * std::max(a.time, b.time))
    result.verdict = b.time < a.time ? TimeVerdict::Faster : TimeVerdict::Slower;
  return result;
}

TimeChange time_change(const LaunchTime& a, const LaunchTime& b) {
  return time_change(NoisyTime{a.time_us, a.noise}, {b.time_us, b.noise});
}

std::string_view name_of(TimeBasis basis) {
  static constexpr std::array<std::string_view, 4> kNames{"time", "cycles", "wave_time", "wave_cycles"};
  return kNames[static_cast<int>(basis)];
}

TimeBasis time_basis(const Result& a, const Result& b) {
  const bool timed = has_time(a) && has_time(b);
  if (is_from_hardware(a) == is_from_hardware(b)) return timed ? TimeBasis::Time : TimeBasis::Cycles;
  return timed ? TimeBasis::WaveTime : TimeBasis::WaveCycles;
}

TimeChange time_change(const Result& a, const Result& b) {
  const TimeBasis basis = time_basis(a, b);
  const auto figure = [&](const Result& result) {
    if (basis == TimeBasis::Time) return result.time_us;
    if (basis == TimeBasis::Cycles) return static_cast<double>(result.cycles);
    return mean_wave_cycles(result) / (basis == TimeBasis::WaveTime ? result.clock_mhz : 1);
  };
  return time_change(NoisyTime{figure(a), a.noise}, {figure(b), b.noise});
}

double mean_wave_cycles(const Result& result) { return per_wave(result, result.wave_cycles.total()); }

std::string conditions_text(CacheState caches, double noise) {
  return fmt::format("Caches start {}; the noise is {}.", name_of(caches), fine_percent(noise));
}

std::string cost_text(const Finding& finding, const Result& result) {
  if (finding.estimate_us >= 0 && (finding.cost_us < 0 || finding.what_if.empty())) {
    return fmt::format("Costs about {}, {} of the time, by estimate.", microseconds(finding.estimate_us),
                       percent(share(finding.estimate_us, result.time_us)));
  }
  if (finding.cost_us < 0) return finding.cost < 0 ? "" : fmt::format("Costs {}.", counted(finding.cost, "cycle"));
  if (finding.cost_us == 0) return "Costs no time beyond the noise.";
  const std::string cycles = finding.cost > 0 ? fmt::format(" ({})", counted(finding.cost, "cycle")) : "";
  return fmt::format("Costs {}, {} of the time{}.", microseconds(finding.cost_us),
                     percent(share(finding.cost_us, result.time_us)), cycles);
}

}  // namespace cdnasim
