// Finds barriers that only some waves of a workgroup reach.
//
// The hardware counts arrivals, at whichever s_barrier, and does not wait for a wave that has ended. Ending early is
// therefore safe by itself. So is going round a barrier to code that shares nothing, which is what an early return
// becomes when the compiler merges its tail with the others'. Going round it to bytes that another wave has yet to
// write is not.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "sim/tools/check/defect_log.h"
#include "sim/tools/check/order/ordering.h"

namespace cdnasim::check {

class BarrierWatch {
 public:
  BarrierWatch(std::span<WaveHistory> histories, DefectLog& log)
      : histories_(histories), waves_(histories.size()), log_(log) {}

  /// Of LDS or global memory.
  void access(const Witness& by) { waves_[by.wave].last = by; }

  /// Two accesses to the same bytes, in whatever order the barriers put them. `later` is this workgroup's.
  void share(const Accessor& earlier, const Accessor& later) {
    if (!skipped_.empty() && later.role >= Role::Atomic && earlier.workgroup == later.workgroup) overtake(earlier);
  }

  void arrive(const Witness& by) { waves_[by.wave] = {.last = by, .state = Wave::Waiting}; }
  void end(const Witness& by);
  void pass();
  void finish();

 private:
  struct Wave {
    Witness last;  ///< Its barrier, or its last access since one.
    enum State : std::uint8_t { Running, Waiting, Ended, Gone } state = Running;
  };
  struct Skipped {
    SkippedBarrier barrier;
    std::uint32_t epoch = 0;                 ///< The barriers that the wave had passed.
    std::set<InstructionIndex> overwritten;  ///< Its accesses since then, to bytes that others write afterwards.
  };

  void overtake(const Accessor& earlier);
  bool others_run_later(InstructionIndex instruction, std::uint32_t epoch) const;

  std::span<WaveHistory> histories_;
  std::vector<Wave> waves_;
  DefectLog& log_;
  std::vector<Skipped> skipped_;
  std::uint32_t epoch_ = 0;
  int times_apart_ = 0;
};

}  // namespace cdnasim::check
