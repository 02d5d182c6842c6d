// Finds barriers that only some waves of a workgroup reach.
//
// The hardware counts arrivals, at whichever s_barrier, and does not wait for a wave that has ended. Ending early is
// therefore safe by itself. Going round a barrier, to what the others do only after it, is not.
#pragma once

#include <vector>

#include "sim/tools/check/defect_log.h"

namespace cdnasim::check {

class BarrierWatch {
 public:
  BarrierWatch(int waves, DefectLog& log) : waves_(waves), log_(log) {}

  /// Of LDS or global memory.
  void access(const Witness& by) {
    waves_[by.wave].last = by;
    for (SkippedBarrier& skipped : skipped_) {
      if (skipped.ended.instruction != by.instruction || skipped.went_around) continue;
      skipped.went_around = true;
      log_.add(skipped);
    }
  }

  void arrive(const Witness& by) { waves_[by.wave] = {.last = by, .state = Wave::Waiting}; }

  void end(const Witness& by) {
    Wave& wave = waves_[by.wave];
    if (wave.last.instruction == kNoInstruction) wave.last = by;
    wave.state = Wave::Ended;
  }

  void pass() {
    const Witness waiting = std::ranges::find(waves_, Wave::Waiting, &Wave::state)->last;
    bool apart = false;
    for (Wave& wave : waves_) {
      if (wave.state == Wave::Ended) {
        log_.add(SkippedBarrier{waiting, wave.last});
        if (times_apart_ < kTimesApartOnPurpose) skipped_.push_back({waiting, wave.last});
      }
      apart |= wave.state == Wave::Waiting && wave.last.instruction != waiting.instruction;
      wave = {.state = wave.state == Wave::Waiting ? Wave::Running : Wave::Gone};
    }
    times_apart_ += apart ? 1 : 0;
  }

 private:
  /// Ping-pong loops keep groups of waves one barrier apart, and need not even that out at the end.
  static constexpr int kTimesApartOnPurpose = 4;

  struct Wave {
    Witness last;  ///< Its barrier, or its last access since one.
    enum State : std::uint8_t { Running, Waiting, Ended, Gone } state = Running;
  };

  std::vector<Wave> waves_;
  DefectLog& log_;
  std::vector<SkippedBarrier> skipped_;
  int times_apart_ = 0;
};

}  // namespace cdnasim::check
