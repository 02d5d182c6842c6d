#include "sim/tools/replay/device_load.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// The tiles of a matrix product share their operands. Public counters of large GEMMs show 74 to 79% hits in L2 with a
/// good grid order.
constexpr double kMatrixHitRate = 0.75;

/// What the recorded waves ask of memory, if every access is dense.
struct Demand {
  double loaded_bytes = 0, stored_bytes = 0;
  double wave_scratch_bytes = 0;  ///< Each store to scratch is taken to have a place of its own.
  bool multiplies_matrices = false;
};

Demand demand_of(const Result& recorded) {
  const Program& program = *recorded.program;
  std::vector<double> executions(program.instructions.size());
  for (const WaveTrace& wave : recorded.recording.waves) {
    for (const Event& event : wave.events) ++executions[event.instruction];
  }
  Demand demand;
  for (std::size_t index = 0; index < executions.size(); ++index) {
    if (executions[index] == 0) continue;
    const TimingClass timing = timing_class(program.instructions[index], program.target);
    demand.multiplies_matrices |= timing.unit == Unit::Mfma;
    if (timing.unit != Unit::Vmem) continue;
    const bool load = timing.memory.op == MemoryOp::Load;
    const int bytes = timing.memory.bytes * kLanes;
    if (timing.memory.scratch) {
      demand.wave_scratch_bytes += load ? 0 : bytes;
    } else {
      (load ? demand.loaded_bytes : demand.stored_bytes) += executions[index] * bytes;
    }
  }
  return demand;
}

template <class Cache>
double bytes_of(const Cache& cache) {
  return static_cast<double>(cache.channels) * cache.sets * cache.ways * kLineBytes;
}

std::string_view level_name(Home home) {
  if (home == Home::L2) return "L2";
  return home == Home::Llc ? "the Infinity Cache" : "HBM";
}

void divide_count(int& count, double by) { count = std::max(1, static_cast<int>(std::lround(count / by))); }

}  // namespace

DeviceLoad::DeviceLoad(const Machine& machine, const ThreadTrace& trace, bool has_addresses)
    : has_addresses_(has_addresses) {
  const auto& waves = trace.measured.recording.waves;
  std::set<int> xcds;
  std::set<std::pair<int, int>> cus;
  std::set<std::array<int, 4>> slots;
  for (const WaveTrace& wave : waves) {
    xcds.insert(wave.xcd);
    cus.emplace(wave.xcd, wave.cu);
    slots.insert({wave.xcd, wave.cu, wave.simd, wave.slot});
  }
  const double all_busy = machine.cus() / static_cast<double>(cus.size());
  const double launch_waves =
      trace.launch_waves + trace.waves_per_shader_engine * machine.device.shader_engines * machine.device.xcds;
  crowd_ = launch_waves > 0 ? std::clamp(launch_waves / static_cast<double>(waves.size()), 1.0, all_busy) : all_busy;
  xcd_crowd_ = std::max(1.0, crowd_ * static_cast<double>(xcds.size()) / machine.device.xcds);

  const Demand demand = demand_of(trace.measured);
  const MemoryValues& memory = machine.memory;
  const double l2_bytes = bytes_of(memory.l2) * machine.device.xcds;
  // The first of n CUs to read a line has to miss.
  if (demand.multiplies_matrices) shared_ = std::min(kMatrixHitRate, 1 - 1 / xcd_crowd_);
  const double distinct_loaded = crowd_ * demand.loaded_bytes * (1 - shared_);
  const double distinct = distinct_loaded / (shared_ > 0 ? machine.device.xcds : 1) + crowd_ * demand.stored_bytes;
  if (memory.llc.starts_warm && distinct <= bytes_of(memory.llc)) data_ = Home::Llc;
  // The hit rate of a matrix product includes whatever an earlier launch left.
  if (memory.l2.starts_warm && shared_ == 0 && distinct_loaded <= l2_bytes) data_ = Home::L2;
  if (crowd_ * static_cast<double>(slots.size()) * demand.wave_scratch_bytes > l2_bytes) scratch_ = Home::Llc;
}

Machine DeviceLoad::share_of(Machine machine) const {
  MemoryValues& memory = machine.memory;
  memory.power.budget_w /= crowd_;
  memory.l2.read_bytes_per_cycle /= xcd_crowd_;
  memory.l2.write_bytes_per_cycle /= xcd_crowd_;
  memory.l2.atomic_cycles *= xcd_crowd_;
  memory.l2.merge_cycles *= xcd_crowd_;

  // Real addresses miss even where another CU would have brought the line in, so they meet that much less of a crowd.
  const double unshared = has_addresses_ ? 1 - shared_ : 1;
  const double in_xcd = std::max(1.0, xcd_crowd_ * unshared);
  const double in_device = std::max(1.0, crowd_ * unshared);
  divide_count(memory.l2.sets, in_xcd);
  divide_count(memory.l2.dirty_bytes, in_xcd);
  divide_count(memory.l2.misses_per_channel, in_xcd);
  memory.fabric.read_gb_per_s /= in_xcd;
  memory.fabric.write_gb_per_s /= in_xcd;
  // CUs drift apart, so one gets its whole burst through while the others compute.
  memory.fabric.borrowed_bytes = static_cast<int>(memory.l1.bytes_in_flight * (1 - 1 / in_xcd));
  // Fewer channels rather than slower ones, so that a request waits in a queue as long as on the whole device.
  const double channels = memory.llc.channels;
  divide_count(memory.llc.channels, in_device);
  const double in_channel = in_device * memory.llc.channels / channels;
  divide_count(memory.llc.sets, in_channel);
  memory.llc.atomic_ns *= in_channel;
  memory.llc.gb_per_s /= in_device;
  memory.hbm.peak_gb_per_s /= in_device;
  return machine;
}

Home DeviceLoad::home_of(const MemoryShape& shape, double chance) const {
  if (shape.scratch) return scratch_;
  if (shape.policy.nt) return Home::Hbm;
  return shape.op == MemoryOp::Load && chance < shared_ ? Home::L2 : data_;
}

std::vector<std::string> DeviceLoad::assumptions() const {
  std::vector<std::string> assumptions;
  if (crowd_ > 1) {
    assumptions.push_back(
        fmt::format("The launch is taken to do {} times the recorded work, so the recorded CUs get that part of the "
                    "caches, the bandwidths and the power.",
                    decimals(crowd_, 1)));
  }
  if (has_addresses_) {
    if (crowd_ > 1) assumptions.emplace_back("The other CUs do not run, so no load hits a line that they brought in.");
    return assumptions;
  }
  const std::string hits =
      shared_ > 0 ? fmt::format("{:.0f}% of the loads hit L2, as the kernel multiplies matrices, and the other data",
                                100 * shared_)
                  : "the data";
  assumptions.push_back(
      fmt::format("Without addresses, accesses are taken to be dense and to miss L1; {} is in {}, nt data in HBM and "
                  "scratch in {}.",
                  hits, level_name(data_), level_name(scratch_)));
  return assumptions;
}

}  // namespace cdnasim
