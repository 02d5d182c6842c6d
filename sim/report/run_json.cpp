#include <ranges>

#include "sim/analysis/totals.h"
#include "sim/report/json.h"

namespace cdnasim {
namespace {

Json causes_json(const CauseCycles& cycles) {
  Json object = Json::object();
  for (const Cause cause : ranked_causes(cycles)) object[std::string(name_of(cause))] = cycles.of(cause);
  return object;
}

Json caches_json(const Result& result) {
  const XcdStats all = summed_over_xcds(result);
  return {{"l1_hit_rate", all.l1_reads.hit_rate()},      {"l2_hit_rate", all.l2.hit_rate()},
          {"l2_read_hit_rate", all.l2_reads.hit_rate()}, {"llc_hit_rate", result.llc_reads.hit_rate()},
          {"hbm_read_bytes", result.hbm_read_bytes},     {"hbm_write_bytes", result.hbm_write_bytes},
          {"xcds", xcds_json(result.xcd_stats)}};
}

Json loop_json(const Program& program, const Loop& loop) {
  return {{"first_line", program.instructions[loop.first].line},
          {"last_line", program.instructions[loop.last].line},
          {"iterations", loop.iterations},
          {"cycles_per_iteration", loop.cycles_per_iteration},
          {"mfma_efficiency", loop.mfma_efficiency},
          {"stalls", causes_json(loop.cycles)}};
}

Json instruction_stats_json(const Result& result, InstructionIndex index) {
  const Instruction& instruction = result.program->instructions[index];
  const InstructionStats& stats = result.instructions[index];
  const bool conflicts_unknown = stats.unknown_addresses > 0 && instruction.mnemonic.starts_with("ds_");
  Json entry = {{"line", instruction.line},
                {"address", instruction.address},
                {"text", instruction.text},
                {"source", result.program->source_of(index)},
                {"executions", stats.executions},
                {"cycles", stats.cycles.total()},
                {"stalls", causes_json(stats.cycles)},
                {"lds_conflict_cycles", conflicts_unknown ? Json() : Json(stats.lds_conflict_cycles)}};
  if (stats.unknown_addresses > 0) entry["unknown_addresses"] = stats.unknown_addresses;
  return entry;
}

}  // namespace

Json instruction_json(const Program& program, InstructionIndex index) {
  const Instruction& instruction = program.instructions[index];
  return {{"line", instruction.line}, {"text", instruction.text}, {"source", program.source_of(index)}};
}

Json finding_json(const Program& program, const Finding& finding) {
  Json entry = {{"kind", finding.kind},
                {"severity", name_of(finding.severity)},
                {"lines", json_list(finding.instructions, [&](auto at) { return program.instructions[at].line; })},
                {"message", finding.message},
                {"fix", finding.fix}};
  if (!finding.what_if.empty()) entry["what_if"] = finding.what_if;
  if (finding.cost_us >= 0) entry["cost_us"] = finding.cost_us;
  if (finding.cost >= 0) entry["cost_cycles"] = finding.cost;
  return entry;
}

Json time_json(const LaunchTime& time) {
  return {{"time_us", time.time_us},
          {"noise", time.noise},
          {"cycles", time.cycles},
          {"clock_mhz", time.clock_mhz},
          {"cache_state", name_of(time.cache_state)}};
}

Json change_json(const TimeChange& change) {
  return {{"time_change", change.change}, {"verdict", name_of(change.verdict)}};
}

Json xcds_json(const std::vector<XcdStats>& xcds) {
  return json_list(xcds, [&](const XcdStats& xcd) -> Json {
    return {{"xcd", &xcd - xcds.data()},
            {"workgroups", xcd.workgroups},
            {"l1_hit_rate", xcd.l1_reads.hit_rate()},
            {"l2_hit_rate", xcd.l2.hit_rate()},
            {"l2_read_requests", xcd.l2_reads.requests()},
            {"l2_read_hit_rate", xcd.l2_reads.hit_rate()},
            {"l2_channel_requests", json_list(xcd.l2_channels, std::mem_fn(&HitCounts::requests))},
            {"l1_set_reads", xcd.l1_sets},
            {"fabric_read_bytes", xcd.fabric_read_bytes},
            {"fabric_write_bytes", xcd.fabric_write_bytes}};
  });
}

Json result_json(const Result& result) {
  const Occupancy& occupancy = result.occupancy;
  const auto& [min, median, max] = result.workgroup_cycles;
  Json utilization = Json::object();
  for (const auto& [resource, busy] : result.utilization) utilization[resource] = busy;
  const auto indices = std::views::iota(std::size_t{0}, result.instructions.size());
  return {{"kernel", result.program->name},
          {"gpu", result.gpu},
          {"settings", result.settings},
          {"cycles", result.cycles},
          {"clock_mhz", result.clock_mhz},
          {"time_us", result.time_us},
          {"noise", result.noise},
          {"cache_state", name_of(result.cache_state)},
          {"limiter", result.limiter},
          {"simulated", {{"wave_instructions", result.wave_instructions}, {"sampled", result.sampled}}},
          {"occupancy",
           {{"waves_per_simd", occupancy.waves_per_simd},
            {"limit", occupancy.limit},
            {"workgroups_per_cu", occupancy.workgroups_per_cu},
            {"lds_allocated", occupancy.lds_allocated},
            {"next_step", occupancy.next_step}}},
          {"workgroups", result.workgroups},
          {"workgroup_cycles", {{"min", min}, {"median", median}, {"max", max}}},
          {"utilization", utilization},
          {"stalls", causes_json(result.wave_cycles)},
          {"counters", result.counters},
          {"caches", caches_json(result)},
          {"loops", json_list(result.loops, loop_json, *result.program)},
          {"findings", json_list(result.findings, finding_json, *result.program)},
          {"assumptions", result.assumptions},
          {"device_output", result.device_output},
          {"instructions", json_list(indices, instruction_stats_json, result)}};
}

}  // namespace cdnasim
