#include "sim/analysis/time_change.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/analysis/wording.h"

namespace cdnasim {

std::string_view name_of(TimeVerdict verdict) {
  if (verdict == TimeVerdict::Same) return "same";
  return verdict == TimeVerdict::Faster ? "faster" : "slower";
}

std::string TimeChange::text() const {
  if (verdict != TimeVerdict::Same) return fmt::format("{} {}", fine_percent(std::abs(change)), name_of(verdict));
  if (change == 0) return "no different";
  return fmt::format("no different ({}{}, within the noise of {})", change < 0 ? '-' : '+',
                     fine_percent(std::abs(change)), fine_percent(noise));
}

TimeChange time_change(NoisyTime a, NoisyTime b) {
  TimeChange result{.change = share(b.time - a.time, a.time), .noise = std::max(a.noise, b.noise)};
  // Of the longer time, so that swapping A and B cannot turn a difference into none.
  if (std::abs(b.time - a.time) > result.noise * std::max(a.time, b.time))
    result.verdict = b.time < a.time ? TimeVerdict::Faster : TimeVerdict::Slower;
  return result;
}

TimeChange time_change(const Result& a, const Result& b) {
  if (has_time(a) && has_time(b)) return time_change(NoisyTime{a.time_us, a.noise}, {b.time_us, b.noise});
  return time_change(NoisyTime{mean_wave_cycles(a), a.noise}, {mean_wave_cycles(b), b.noise});
}

double mean_wave_cycles(const Result& result) {
  const auto waves = result.counters.find("SQ_WAVES");
  const std::int64_t count = waves == result.counters.end() ? 1 : std::max<std::int64_t>(waves->second, 1);
  return share(result.wave_cycles.total(), count);
}

std::string cost_text(const Finding& finding, const Result& result) {
  if (finding.cost_us < 0) return finding.cost < 0 ? "" : fmt::format("Costs {}.", counted(finding.cost, "cycle"));
  const std::string cycles = finding.cost > 0 ? fmt::format(" ({})", counted(finding.cost, "cycle")) : "";
  if (finding.cost_us == 0) return fmt::format("Costs no time beyond the noise{}.", cycles);
  return fmt::format("Costs {}, {} of the time{}.", microseconds(finding.cost_us),
                     percent(share(finding.cost_us, result.time_us)), cycles);
}

}  // namespace cdnasim
