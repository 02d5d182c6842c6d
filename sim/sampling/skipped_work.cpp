#include "sim/sampling/skipped_work.h"

#include <algorithm>
#include <cmath>

namespace cdnasim {
namespace {

/// How far a pace may be off, for each unit of distance beyond what it holds for.
constexpr double kDoubtPerDistance = 0.04;

constexpr double kMostUncertainty = 0.02;  // Of the launch's time.
constexpr double kMostHitRateError = 0.015;

// Long-lived workgroups that share data lose L2 hits as they drift apart, and untimed they drift only roughly as they
// would. The more they wait for memory, the more a leader is held back by its misses, which untimed it is not.
constexpr double kMostDriftIfComputing = 0.08;
constexpr double kMostDriftIfWaiting = 0.01;

}  // namespace

Chunk::Chunk(Interval done, const PaceBook& book) : work(std::move(done)) {
  const PaceBook::Match match = book.nearest(work);
  pace = match.pace;
  distance = match.distance;
  if (pace != nullptr) cycles = pace->cycles_of(work);
}

double Chunk::doubt() const { return pace != nullptr ? cycles * kDoubtPerDistance * std::max(distance - 1, 0.0) : 0; }

SkippedWork::SkippedWork(const LaunchContext& launch)
    : instructions_(launch.ops.size()), stalls_((instructions_ + 1) * kCauses) {}

void SkippedWork::add(std::vector<Chunk> chunks, const PaceBook& book) {
  double change = 0;
  for (Chunk& before : chunks) {
    const Chunk chunk(std::move(before.work), book);
    if (chunk.pace == nullptr) continue;
    cycles_ += chunk.cycles;
    stalls_ += chunk.pace->stalls_of(chunk.work);
    extra_misses_ += chunk.pace->extra_misses(chunk.work);
    if (before.distance <= 1) change += chunk.cycles - before.cycles;
    doubt_ += chunk.doubt();
    effort_ += (chunk.work.total_executions() * chunk.pace->efforts()).sum();
    l2_reads_ += chunk.work.lookups[Interval::L2];
    if (before.can_drift) drift_misses_ += book.lost_hits(chunk.work);
  }
  variance_ += change * change;
}

bool SkippedWork::has_drifted(double times) const {
  if (drift_misses_ == 0) return false;
  double waiting = 0;
  for (std::size_t step = 0; step < instructions_; ++step)
    waiting += stall(step, Cause::WaitVmem) + stall(step, Cause::MemoryQueue);
  return times * drift_misses_ > std::lerp(kMostDriftIfComputing, kMostDriftIfWaiting, waiting / effort_) * l2_reads_;
}

double SkippedWork::uncertainty() const { return std::sqrt(variance_) + doubt_; }

bool SkippedWork::is_unsound(const Interval& so_far, double elapsed, double times) const {
  for (int level = 0; level < Interval::Levels; ++level) {
    if (std::abs(extra_misses_[level]) > kMostHitRateError * so_far.lookups[level] * times) return true;
  }
  return uncertainty() > kMostUncertainty * elapsed * times;
}

void SkippedWork::add_stalls(Device& device) const {
  Tally timed(instructions_);
  for (const auto& xcd : device.xcds()) timed.add_instructions(xcd->tally());
  Tally& tally = device.xcds().front()->tally();
  for (InstructionIndex index = 0; index < instructions_; ++index) {
    for (int cause = 0; cause < kCauses; ++cause)
      tally.instructions[index].cycles[cause] += std::llround(stall(index, static_cast<Cause>(cause)));
    // A wait is taken to have waited for each earlier instruction in the same shares as when it was timed.
    double timed_waits = 0, skipped_waits = 0;
    for (const Cause cause : {Cause::WaitLds, Cause::WaitVmem, Cause::WaitSmem}) {
      timed_waits += static_cast<double>(timed.instructions[index].cycles.of(cause));
      skipped_waits += stall(index, cause);
    }
    for (const WaitEdge& edge : timed.waits[index])
      tally.add_wait(index, edge.producer,
                     std::llround(static_cast<double>(edge.cycles) * skipped_waits / std::max(timed_waits, 1.0)));
  }
  tally.start_cycles += std::llround(stall(instructions_, Cause::Start));
}

}  // namespace cdnasim
