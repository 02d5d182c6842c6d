#include "sim/engine/results.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/core/clock.h"

namespace cdnasim {
namespace {

/// What every execution spends alike is not counted as the waves run.
void add_fixed_cycles(const TimedOp& op, InstructionStats& stats) {
  stats.busy_cycles += stats.executions * op.busy;
  if (op.timing.kind != TimingKind::Barrier) stats.cycles.of(op.hold_cause()) += stats.executions * op.hold;
}

void gather_instructions(const LaunchContext& launch, const Device& device, Result& result) {
  Tally total(launch.ops.size());
  for (const auto& xcd : device.xcds()) total.add_instructions(xcd->tally());
  result.worst_lds = total.worst_lds_in_order();
  for (auto& [index, barrier] : total.barriers) result.barriers.push_back(std::move(barrier));
  result.instructions = std::move(total.instructions);
  for (InstructionIndex index = 0; index < result.instructions.size(); ++index) {
    add_fixed_cycles(launch.ops[index], result.instructions[index]);
    std::ranges::sort(total.waits[index], {}, &WaitEdge::producer);
    result.waits.insert(result.waits.end(), total.waits[index].begin(), total.waits[index].end());
    result.wave_cycles += result.instructions[index].cycles;
  }
}

void gather_workgroups(const Device& device, Result& result) {
  std::map<Cycle, std::int64_t> by_cycles;
  std::int64_t workgroups = 0;
  for (const auto& xcd : device.xcds()) {
    const Tally& tally = xcd->tally();
    for (const auto& [cycles, count] : tally.workgroups_by_cycles) by_cycles[cycles] += count;
    result.workgroup_spans.insert(result.workgroup_spans.end(), tally.spans.begin(), tally.spans.end());
    result.cycles = std::max(result.cycles, tally.last_end + device.skipped());
    workgroups += tally.workgroups;
    result.simd_active_cycles += tally.simd_active_cycles;
    result.wave_cycles.of(Cause::Start) += tally.start_cycles;
    result.code_miss_cycles += tally.code_miss_cycles;
    for (const auto& cu : xcd->cus()) cu->append_recording(result.recording);
  }
  std::ranges::sort(result.workgroup_spans, {}, &WorkgroupSpan::workgroup);
  result.workgroup_cycles.min = by_cycles.begin()->first;
  result.workgroup_cycles.max = by_cycles.rbegin()->first;
  std::int64_t before_median = workgroups / 2;
  for (const auto& [cycles, count] : by_cycles) {
    if (before_median >= 0) result.workgroup_cycles.median = cycles;
    before_median -= count;
  }
}

void gather_caches(const Machine& machine, const Device& device, Result& result) {
  result.xcd_stats.assign(machine.device.xcds, {.l2_channels = std::vector<HitCounts>(machine.memory.l2.channels),
                                                .l1_sets = std::vector<std::int64_t>(machine.memory.l1.sets)});
  for (const auto& xcd : device.xcds()) {
    XcdStats& stats = result.xcd_stats[xcd->number()];
    const L2Cache::Stats& l2 = xcd->l2().stats();
    stats.workgroups = xcd->tally().workgroups;
    stats.l1_reads = xcd->tally().l1.reads;
    std::ranges::copy(xcd->tally().l1.reads_by_set, stats.l1_sets.begin());
    stats.l2_reads = l2.vector_reads;
    stats.l2_channels = l2.channels;
    for (const HitCounts& channel : l2.channels) stats.l2 += channel;
    const Fabric::Stats& fabric = device.fabric().stats(xcd->number());
    stats.fabric_read_bytes = fabric.link.read_bytes;
    stats.fabric_write_bytes = fabric.link.write_bytes + l2.dirty_halves * kHalfLineBytes;
    result.llc_reads += fabric.llc_reads;
    result.hbm_read_bytes += fabric.hbm.read_bytes;
    result.hbm_write_bytes += fabric.hbm.write_bytes;
  }
}

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

void add_utilization(const LaunchContext& launch, const Device& device, Result& result) {
  const Machine& machine = launch.machine;
  std::array<double, kUnits> busy{};
  for (std::size_t index = 0; index < launch.ops.size(); ++index) {
    busy[static_cast<int>(launch.ops[index].timing.unit)] +=
        static_cast<double>(result.instructions[index].busy_cycles);
  }
  const auto per_cu = [&](Unit unit) { return busy[static_cast<int>(unit)] / machine.cus(); };
  const double ghz = result.clock_mhz / 1000;
  double l2 = 0, reads = 0, writes = 0;
  for (const auto& xcd : device.xcds()) {
    const Fabric::Traffic& link = device.fabric().stats(xcd->number()).link;
    const double share = 1.0 / machine.device.xcds;
    l2 += mean(xcd->l2().busy_cycles()) * share;
    reads += static_cast<double>(link.read_bytes) * share * ghz / machine.memory.fabric.read_gb_per_s;
    writes += static_cast<double>(link.write_bytes) * share * ghz / machine.memory.fabric.write_gb_per_s;
  }
  const Fabric::BusyCycles fabric = device.fabric().busy_cycles();
  const auto hbm_bytes = static_cast<double>(result.hbm_read_bytes + result.hbm_write_bytes);
  result.utilization = {{"mfma", per_cu(Unit::Mfma) / kSimdsPerCu},
                        {"valu", per_cu(Unit::Valu) / kSimdsPerCu},
                        {"lds", per_cu(Unit::Lds)},
                        {"l1", per_cu(Unit::Vmem)},
                        {"l2", l2},
                        {"llc", std::max({reads, writes, mean(fabric.llc)})},
                        {"atomics", std::ranges::max(fabric.atomics)},
                        {"hbm", hbm_bytes * ghz / (machine.memory.hbm.peak_gb_per_s * machine.memory.hbm.efficiency)}};
  for (Utilization& resource : result.utilization)
    resource.busy = std::min(1.0, resource.busy / static_cast<double>(result.cycles));
  std::ranges::sort(result.utilization, std::greater(), &Utilization::busy);
}

void add_time(const LaunchContext& launch, const Device& device, Result& result) {
  const MemoryValues::Clock& clock = launch.machine.memory.clock;
  double dirty_mb = 0;
  for (const auto& xcd : device.xcds())
    dirty_mb += static_cast<double>(xcd->l2().stats().dirty_halves * kHalfLineBytes) / 1e6;
  result.clock_mhz = std::round(sustained_mhz(launch.machine.memory, device.picojoules(), result.cycles));
  const Cycle drained = std::max(result.cycles, device.fabric().drained() + device.skipped());
  result.time_us = static_cast<double>(drained) / result.clock_mhz + clock.launch_us +
                   std::min(dirty_mb * clock.write_back_us_per_mb, clock.longest_write_back_us);
}

}  // namespace

Result gather_results(const LaunchContext& launch, Device& device) {
  const Machine& machine = launch.machine;
  Result result{.gpu = machine.name,
                .xcds = machine.device.xcds,
                .cus_per_xcd = machine.device.cus_per_xcd,
                .workgroups = launch.dispatch.workgroups,
                .resources = launch.dispatch.resources,
                .occupancy = launch.occupancy};
  const bool warm = machine.memory.l2.starts_warm || machine.memory.llc.starts_warm;
  result.cache_state = warm ? CacheState::Warm : CacheState::Cold;
  gather_instructions(launch, device, result);
  gather_workgroups(device, result);
  gather_caches(machine, device, result);
  add_traffic(launch, device, result);
  add_counters(launch, device, result);
  result.wave_instructions = device.stepped();
  add_time(launch, device, result);
  add_utilization(launch, device, result);
  return result;
}

}  // namespace cdnasim
