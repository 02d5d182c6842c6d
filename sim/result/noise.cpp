#include "sim/result/noise.h"

#include <algorithm>
#include <cmath>

namespace cdnasim {
namespace {

// Each is a fraction of the cycles, where its mechanism is fully at work.
constexpr double kLatency = 0.015;    // Answers from memory fall on one side of an issue slot or the other.
constexpr double kQueueing = 0.015;   // Requests reach a busy level in another order.
constexpr double kSharing = 0.04;     // For each unit of the matrix units' use; see sharing_noise.
constexpr double kMostFetch = 0.03;   // Code falls on other fetch boundaries.
constexpr double kAnyKernel = 0.002;  // Waves meet the arbiters in another order.

constexpr double kCrowdedAt = 0.3;
constexpr double kMostMatrixUse = 0.45;

/// What the change itself may take: two issue slots.
constexpr double kOwnCycles = 8;

double busy(const Result& result, std::string_view resource) {
  const auto found = std::ranges::find(result.utilization, resource, &Utilization::resource);
  return found != result.utilization.end() ? found->busy : 0;
}

double share_of_waves(const Result& result, std::initializer_list<Cause> causes) {
  double cycles = 0;
  for (const Cause cause : causes) cycles += static_cast<double>(result.wave_cycles.of(cause));
  return cycles / std::max(static_cast<double>(result.wave_cycles.total()), 1.0);
}

/// From 0 to 1, as the busiest level beyond L1 fills.
double crowding(const Result& result) {
  return std::min(
      1.0,
      std::max({busy(result, "l2"), busy(result, "llc"), busy(result, "hbm"), busy(result, "atomics")}) / kCrowdedAt);
}

double memory_noise(const Result& result) {
  const double stalled = share_of_waves(result, {Cause::WaitVmem, Cause::MemoryQueue, Cause::Drain});
  return std::sqrt(stalled) * (kLatency + kQueueing * crowding(result));
}

/// Where some reads hit L2 and others miss, the workgroups' order decides which of them wait. Waves that keep the
/// matrix units fed have little slack to absorb that, and their speed feeds back into the clock.
double sharing_noise(const Result& result) {
  HitCounts reads;
  for (const XcdStats& xcd : result.xcd_stats) reads += xcd.l2_reads;
  const double mixed = 4 * reads.hit_rate() * (1 - reads.hit_rate());
  return kSharing * mixed * crowding(result) * std::min(busy(result, "mfma"), kMostMatrixUse);
}

}  // namespace

double timing_noise(const Result& result) {
  if (result.cycles <= 0 || result.clock_mhz <= 0 || result.time_us <= 0) return 0;
  const double fetch = std::min(share_of_waves(result, {Cause::Fetch}), kMostFetch);
  const double fraction = kAnyKernel + std::hypot(memory_noise(result), sharing_noise(result), fetch);
  // The fixed cost of a launch does not move.
  return std::min(1.0,
                  (fraction * static_cast<double>(result.cycles) + kOwnCycles) / result.clock_mhz / result.time_us);
}

}  // namespace cdnasim
