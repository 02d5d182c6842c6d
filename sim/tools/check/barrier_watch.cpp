#include "sim/tools/check/barrier_watch.h"

#include <algorithm>

namespace cdnasim::check {
namespace {

/// Ping-pong loops keep groups of waves one barrier apart, and need not even that out at the end.
constexpr int kTimesApartOnPurpose = 4;

}  // namespace

void BarrierWatch::end(const Witness& by) {
  Wave& wave = waves_[by.wave];
  if (wave.last.instruction == kNoInstruction) wave.last = by;
  // A snippet can end with a barrier, which the wave has then reached.
  if (wave.state != Wave::Waiting) wave.state = Wave::Ended;
}

void BarrierWatch::pass() {
  const Witness waiting = std::ranges::find(waves_, Wave::Waiting, &Wave::state)->last;
  bool apart = false;
  for (Wave& wave : waves_) {
    if (wave.state == Wave::Ended) {
      log_.add(SkippedBarrier{waiting, wave.last});
      if (times_apart_ < kTimesApartOnPurpose) skipped_.push_back({.barrier = {waiting, wave.last}, .epoch = epoch_});
    }
    apart |= wave.state == Wave::Waiting && wave.last.instruction != waiting.instruction;
    wave = {.state = wave.state == Wave::Waiting ? Wave::Running : Wave::Gone};
  }
  times_apart_ += apart ? 1 : 0;
  ++epoch_;
}

void BarrierWatch::overtake(const Accessor& earlier) {
  for (Skipped& skipped : skipped_) {
    if (skipped.barrier.ended.wave == earlier.wave &&
        histories_[earlier.wave].operation(earlier.number).epoch == skipped.epoch)
      skipped.overwritten.insert(earlier.instruction);
  }
}

/// Whether some wave gets to the instruction only after the barrier that ends `epoch`.
bool BarrierWatch::others_run_later(InstructionIndex instruction, std::uint32_t epoch) const {
  return std::ranges::any_of(histories_, [&](WaveHistory& history) {
    for (std::uint32_t number = 1; number <= history.operations(); ++number) {
      const Operation& operation = history.operation(number);
      if (operation.instruction == instruction && operation.epoch >= epoch) return operation.epoch > epoch;
    }
    return false;
  });
}

void BarrierWatch::finish() {
  for (Skipped& skipped : skipped_) {
    const auto early = std::ranges::find_if(
        skipped.overwritten, [&](InstructionIndex access) { return others_run_later(access, skipped.epoch); });
    if (early == skipped.overwritten.end()) continue;
    skipped.barrier.ended.instruction = *early;
    skipped.barrier.went_around = true;
    log_.add(skipped.barrier);
  }
}

}  // namespace cdnasim::check
