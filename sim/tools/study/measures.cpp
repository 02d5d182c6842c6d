#include "sim/tools/study/measures.h"

#include <map>

#include <fmt/core.h>

#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/isa/timing_class.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

Figure whole(double value) { return {value, rounded(value)}; }
Figure rate(double value) { return {value, percent(value)}; }

Figure conflicts(const Result& result, bool of_writes) {
  Cycle cycles = 0;
  for (std::size_t index = 0; index < result.instructions.size(); ++index) {
    const bool writes = timing_class(result.program->instructions[index], result.program->target).lds.dwords_sent > 0;
    if (writes == of_writes) cycles += result.instructions[index].lds_conflict_cycles;
  }
  return whole(cycles);
}

Figure l2_hits_by_xcd(const Result& result) {
  std::string text;
  for (const XcdStats& xcd : result.xcd_stats) {
    text += fmt::format("{}{:.0f}", text.empty() ? "" : " ", 100 * xcd.l2_reads.hit_rate());
  }
  return {summed_over_xcds(result).l2_reads.hit_rate(), text};
}

Loop hottest_loop(const Result& result) { return result.loops.empty() ? Loop{} : result.loops.front(); }

struct Measure {
  const char* heading;
  Figure (*take)(const Result&);
};

const std::map<std::string, Measure>& measures() {
  using R = const Result&;
  static const std::map<std::string, Measure> table{
      {"cycles", {"cycles", [](R r) { return whole(r.cycles); }}},
      {"time_us", {"time, us", [](R r) { return Figure{r.time_us, fmt::format("{:.2f}", r.time_us)}; }}},
      {"clock_mhz", {"clock, MHz", [](R r) { return whole(r.clock_mhz); }}},
      {"vgprs", {"VGPRs", [](R r) { return whole(r.resources.vgprs); }}},
      {"waves_per_simd", {"waves per SIMD", [](R r) { return whole(r.occupancy.waves_per_simd); }}},
      {"lds_read_conflicts", {"read conflicts", [](R r) { return conflicts(r, false); }}},
      {"lds_write_conflicts", {"write conflicts", [](R r) { return conflicts(r, true); }}},
      {"cycles_per_iteration",
       {"cycles per iteration", [](R r) { return whole(hottest_loop(r).cycles_per_iteration); }}},
      {"mfma_efficiency", {"MFMA efficiency", [](R r) { return rate(hottest_loop(r).mfma_efficiency); }}},
      {"l1_hit_rate", {"L1 hits", [](R r) { return rate(summed_over_xcds(r).l1_reads.hit_rate()); }}},
      {"l2_read_hit_rate", {"L2 hits", [](R r) { return rate(summed_over_xcds(r).l2_reads.hit_rate()); }}},
      {"l2_read_hit_rates", {"L2 hits by XCD, %", l2_hits_by_xcd}},
      {"llc_hit_rate", {"Infinity Cache hits", [](R r) { return rate(r.llc_reads.hit_rate()); }}},
  };
  return table;
}

std::optional<Cause> cause_named(const std::string& name) {
  for (int cause = 0; cause < kCauses; ++cause) {
    if (name == name_of(static_cast<Cause>(cause))) return static_cast<Cause>(cause);
  }
  return std::nullopt;
}

}  // namespace

Figure measure(const Result& result, const std::string& name) {
  if (const auto found = measures().find(name); found != measures().end()) return found->second.take(result);
  if (const auto cause = cause_named(name))
    return rate(share(result.wave_cycles.of(*cause), result.wave_cycles.total()));
  if (const auto counter = result.counters.find(name); counter != result.counters.end()) return whole(counter->second);
  std::vector<std::string> names;
  for (const auto& entry : measures()) names.push_back(entry.first);
  for (const auto& entry : result.counters) names.push_back(entry.first);
  throw InputError(fmt::format("unknown measure '{}'{}", name, suggestion(name, names)));
}

std::string measure_heading(const std::string& name) {
  if (const auto found = measures().find(name); found != measures().end()) return found->second.heading;
  const auto cause = cause_named(name);
  return cause ? std::string(describe(*cause)) : name;
}

}  // namespace cdnasim
