#include <ranges>

#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/report/json.h"
#include "sim/report/tables.h"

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

Json time_part_json(const TimePart& part) { return {{"name", part.name}, {"time_us", part.time_us}}; }

Json rates_json(const Result& result) {
  Json rates = {{"flops", per_second(result, flop_count(result))},
                {"hbm_bytes", per_second(result, static_cast<double>(result.hbm_read_bytes + result.hbm_write_bytes))}};
  rates["by_type"] = json_list(result.flops, [&](const FlopCount& count) -> Json {
    return {{"type", count.type},
            {"unit", count.matrix ? "matrix" : "vector"},
            {"operations", count.operations},
            {"flops", per_second(result, count.operations)},
            {"peak", count.peak}};
  });
  rates["levels"] = json_list(result.levels, [&](const LevelBytes& level) -> Json {
    return {{"level", level.level},
            {"read_bytes", level.read},
            {"written_bytes", level.written},
            {"bytes", per_second(result, level.read + level.written)},
            {"peak", level.peak}};
  });
  return rates;
}

Json traffic_json(const Traffic& traffic) {
  const auto [l1, l2, llc, hbm] = served_shares(traffic);
  return {{"read_bytes", traffic.read_bytes},
          {"written_bytes", traffic.written_bytes},
          {"l2_hit_rate", traffic.l2().hit_rate()},
          {"hbm_read_bytes", traffic.hbm_read_bytes},
          {"served_by", {{"l1", l1}, {"l2", l2}, {"llc", llc}, {"hbm", hbm}}},
          {"latency_cycles", traffic.timed_loads > 0 ? Json(share(traffic.load_cycles, traffic.timed_loads)) : Json()}};
}

Json buffer_json(const BufferStats& buffer) {
  return merged({{"argument", buffer.argument >= 0 ? Json(buffer.argument) : Json()},
                 {"name", buffer.name},
                 {"bytes", buffer.bytes},
                 {"distinct_read_bytes", buffer.distinct_lines * kLineBytes},
                 {"xcds_per_line", share(buffer.xcd_lines, buffer.distinct_lines)}},
                traffic_json(buffer.traffic));
}

Json access_json(const Result& result, const InstructionTraffic& access) {
  const Json buffer = access.buffer != kNoBuffer ? Json(access.buffer) : Json();
  return merged(merged(instruction_json(*result.program, access.instruction), {{"buffer", buffer}}),
                traffic_json(access.traffic));
}

Json source_json(const Program& program, const SourceTotals& line) {
  return {{"source", program.source_of(line.hottest)},
          {"cycles", line.cycles.total()},
          {"executions", line.executions},
          {"stalls", causes_json(line.cycles)},
          {"lds_conflict_cycles", line.lds_conflict_cycles},
          {"read_bytes", line.traffic.read_bytes},
          {"written_bytes", line.traffic.written_bytes}};
}

Json mix_json(const Result& result) {
  Json mix = Json::object();
  for (int unit = 0; const std::int64_t count : instruction_mix(result))
    mix[std::string(name_of(static_cast<Unit>(unit++)))] = count;
  return mix;
}

Json barrier_json(const Program& program, const BarrierStats& barrier) {
  return merged(instruction_json(program, barrier.instruction), {{"last_by_wave", barrier.last}});
}

Json matrix_idle_json(const Program& program, const MatrixIdle& idle) {
  return {{"line", program.instructions[idle.instruction].line},
          {"source", program.source_of(idle.instruction)},
          {"cause", name_of(idle.cause)},
          {"cycles", idle.cycles}};
}

Json loop_json(const Program& program, const Loop& loop) {
  return {{"first_line", program.instructions[loop.first].line},
          {"last_line", program.instructions[loop.last].line},
          {"iterations", loop.iterations},
          {"cycles_per_iteration", loop.cycles_per_iteration},
          {"mfma_efficiency", loop.mfma_efficiency},
          {"stalls", causes_json(loop.cycles)},
          {"matrix_idle", json_list(loop.matrix_idle, matrix_idle_json, program)}};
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
  if (stats.idle_lanes > 0) entry["active_lanes"] = kLanes - share(stats.idle_lanes, stats.executions);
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
  if (finding.estimate_us >= 0) entry["estimate_us"] = finding.estimate_us;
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
          {"lifts", json_list(result.lifts, time_part_json)},
          {"account", json_list(result.account, time_part_json)},
          {"rates", rates_json(result)},
          {"simulated", {{"wave_instructions", result.wave_instructions}, {"sampled", result.sampled}}},
          {"occupancy",
           {{"waves_per_simd", occupancy.waves_per_simd},
            {"achieved_waves_per_simd", achieved_waves_per_simd(result)},
            {"limit", occupancy.limit},
            {"limits", occupancy.limits},
            {"workgroups_per_cu", occupancy.workgroups_per_cu},
            {"lds_allocated", occupancy.lds_allocated},
            {"next_step", occupancy.next_step}}},
          {"workgroups", result.workgroups},
          {"workgroup_cycles", {{"min", min}, {"median", median}, {"max", max}}},
          {"utilization", utilization},
          {"stalls", causes_json(result.wave_cycles)},
          {"counters", result.counters},
          {"caches", caches_json(result)},
          {"buffers", json_list(result.buffers, buffer_json)},
          {"accesses", json_list(result.traffic, access_json, result)},
          {"mix", mix_json(result)},
          {"sources", json_list(totals_by_source(result), source_json, *result.program)},
          {"barriers", json_list(result.barriers, barrier_json, *result.program)},
          {"loops", json_list(result.loops, loop_json, *result.program)},
          {"findings", json_list(result.findings, finding_json, *result.program)},
          {"assumptions", result.assumptions},
          {"device_output", result.device_output},
          {"instructions", json_list(indices, instruction_stats_json, result)}};
}

}  // namespace cdnasim
