#include "sim/analysis/totals.h"

#include "sim/analysis/wording.h"
#include "sim/support/ranking.h"

namespace cdnasim {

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

double running_us(const Result& result) { return share(result.cycles, result.clock_mhz); }

double achieved_waves_per_simd(const Result& result) {
  return share(result.wave_cycles.total(), result.simd_active_cycles);
}

double flop_count(const Result& result) {
  double operations = 0;
  for (const FlopCount& count : result.flops) operations += count.operations;
  return operations;
}

std::map<InstructionIndex, Traffic> traffic_by_instruction(const Result& result) {
  std::map<InstructionIndex, Traffic> totals;
  for (const InstructionTraffic& pair : result.traffic) totals[pair.instruction] += pair.traffic;
  return totals;
}

std::array<double, 4> served_shares(const Traffic& traffic) {
  const auto of_reads = [&](std::int64_t count) { return share(count, traffic.reads); };
  return {of_reads(traffic.reads - traffic.l2_reads.requests()), of_reads(traffic.l2_reads.hits),
          of_reads(traffic.llc_reads.hits), of_reads(traffic.l2_reads.misses - traffic.llc_reads.hits)};
}

std::array<std::int64_t, kUnits> instruction_mix(const Result& result) {
  std::array<std::int64_t, kUnits> mix{};
  for (std::size_t index = 0; const Instruction& instruction : result.program->instructions)
    mix[static_cast<int>(timing_class(instruction, result.program->target).unit)] +=
        result.instructions[index++].executions;
  return mix;
}

std::vector<SourceTotals> totals_by_source(const Result& result) {
  if (result.program->source_files.empty()) return {};
  std::map<InstructionIndex, Traffic> traffic = traffic_by_instruction(result);
  std::map<std::pair<int, int>, SourceTotals> lines;
  for (InstructionIndex index = 0; index < result.instructions.size(); ++index) {
    const InstructionStats& stats = result.instructions[index];
    if (stats.executions == 0) continue;
    const SourceLocation& source = result.program->instructions[index].source;
    SourceTotals& line = lines.try_emplace({source.file, source.line}, SourceTotals{index}).first->second;
    if (stats.cycles.total() > result.instructions[line.hottest].cycles.total()) line.hottest = index;
    line.executions += stats.executions;
    line.cycles += stats.cycles;
    line.lds_conflict_cycles += stats.lds_conflict_cycles;
    if (const auto own = traffic.find(index); own != traffic.end()) line.traffic += own->second;
  }
  std::vector<SourceTotals> totals;
  totals.reserve(lines.size());
  for (const auto& [place, line] : lines) totals.push_back(line);
  rank_by(totals, [](const SourceTotals& line) { return line.cycles.total(); });
  return totals;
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
