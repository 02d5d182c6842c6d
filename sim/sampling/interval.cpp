#include "sim/sampling/interval.h"

namespace cdnasim {
namespace {

Numbers numbers_of(const std::vector<double>& values) { return {values.data(), values.size()}; }

void add_instructions(const LaunchContext& launch, Xcd& xcd, Interval& interval) {
  const Tally& tally = xcd.tally();
  const std::size_t start = launch.ops.size();
  Numbers& executions = interval.executions.emplace_back(start + 1);
  std::array<double, kUnits> busy{};
  for (std::size_t index = 0; index < start; ++index) {
    const InstructionStats& stats = tally.instructions[index];
    if (stats.executions == 0) continue;
    executions[index] = static_cast<double>(stats.executions);
    for (int cause = 0; cause < kCauses; ++cause)
      interval.stalls[index * kCauses + cause] += static_cast<double>(stats.cycles[cause]);
    const TimedOp& op = launch.ops[index];
    busy[static_cast<int>(op.timing.unit)] += static_cast<double>(stats.busy_cycles + stats.executions * op.busy);
  }
  executions[start] = static_cast<double>(xcd.dispatcher().started() * launch.dispatch.resources.waves);
  interval.stalls[start * kCauses + static_cast<int>(Cause::Start)] += static_cast<double>(tally.start_cycles);
  interval.busy[Interval::Mfma] += busy[static_cast<int>(Unit::Mfma)] / kSimdsPerCu;
  interval.busy[Interval::Valu] += busy[static_cast<int>(Unit::Valu)] / kSimdsPerCu;
  interval.busy[Interval::Lds] += busy[static_cast<int>(Unit::Lds)];
  interval.busy[Interval::AddressUnit] += busy[static_cast<int>(Unit::Vmem)];
}

void add_time(const Device& device, Interval& interval) {
  const auto now = static_cast<double>(device.now());
  Numbers leads(device.xcds().size()), waves(device.xcds().size());
  for (const auto& xcd : device.xcds()) {
    for (const auto& cu : xcd->cus()) {
      const std::vector<Cycle> times = cu->wave_times();
      for (const Cycle time : times) leads[xcd->number()] += static_cast<double>(time) - now;
      waves[xcd->number()] += static_cast<double>(times.size());
    }
  }
  interval.cycles = now + leads.sum() / std::max(waves.sum(), 1.0);
  waves[waves == 0.0] = 1;
  interval.xcd_cycles = now + leads / waves;
}

void add_lookups(Interval::Level level, const HitCounts& counts, Interval& interval) {
  interval.lookups[level] += static_cast<double>(counts.requests());
  interval.misses[level] += static_cast<double>(counts.misses);
}

template <class Combine>
Interval& combine(Interval& mine, const Interval& other, const Combine& with) {
  with(mine.cycles, other.cycles);
  for (std::size_t xcd = 0; xcd < mine.executions.size(); ++xcd) with(mine.executions[xcd], other.executions[xcd]);
  with(mine.xcd_cycles, other.xcd_cycles);
  with(mine.cu_cycles, other.cu_cycles);
  with(mine.workgroup_cycles, other.workgroup_cycles);
  with(mine.stalls, other.stalls);
  for (int resource = 0; resource < Interval::Resources; ++resource) with(mine.busy[resource], other.busy[resource]);
  with(mine.lookups, other.lookups);
  with(mine.misses, other.misses);
  return mine;
}

}  // namespace

Interval Interval::so_far(const LaunchContext& launch, const Device& device) {
  Interval interval{.stalls = Numbers((launch.ops.size() + 1) * kCauses)};
  interval.busy.fill(Numbers(1));
  add_time(device, interval);
  std::vector<double> l2_channels;
  for (const auto& xcd : device.xcds()) {
    add_instructions(launch, *xcd, interval);
    std::ranges::copy(xcd->l2().busy_cycles(), std::back_inserter(l2_channels));
    add_lookups(L1, xcd->tally().l1.reads, interval);
    const L2Cache::Stats& l2 = xcd->l2().stats();
    add_lookups(L2, l2.vector_reads, interval);
    add_lookups(Scalar, {l2.vector_reads.requests(), l2.reads - l2.vector_reads.requests()}, interval);
    add_lookups(Llc, device.fabric().stats(xcd->number()).llc_reads, interval);
  }
  const Fabric::BusyCycles fabric = device.fabric().busy_cycles();
  interval.busy[L2Channel] = numbers_of(l2_channels);
  interval.busy[Link] = numbers_of(fabric.links);
  interval.busy[LlcChannel] = numbers_of(fabric.llc);
  interval.busy[AtomicUnit] = numbers_of(fabric.atomics);
  interval.busy[HbmChannel] = numbers_of(fabric.hbm);
  return interval;
}

Interval& Interval::operator+=(const Interval& other) {
  return combine(*this, other, [](auto& mine, const auto& theirs) { mine += theirs; });
}

Interval& Interval::operator-=(const Interval& other) {
  return combine(*this, other, [](auto& mine, const auto& theirs) { mine -= theirs; });
}

Interval& Interval::operator*=(double factor) {
  return combine(*this, *this, [&](auto& mine, const auto&) { mine *= factor; });
}

Numbers Interval::total_executions() const {
  Numbers total(executions.front().size());
  for (const Numbers& of_xcd : executions) total += of_xcd;
  return total;
}

}  // namespace cdnasim
