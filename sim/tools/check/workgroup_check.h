// Shows each instruction of one workgroup to the parts of the checker that it concerns.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sim/tools/check/barrier_watch.h"
#include "sim/tools/check/global_races.h"
#include "sim/tools/check/lds_races.h"
#include "sim/tools/check/register_tracker.h"
#include "sim/tools/check/spin_watch.h"

namespace cdnasim::check {

class WorkgroupCheck {
 public:
  /// Progress is an access that the wave has not made lately, or its end. A wave that polls should let others run.
  enum class Activity : std::uint8_t { None, Progress, Repeats, PollsLds, PollsMemory };

  WorkgroupCheck(Pass& pass, std::uint64_t workgroup);
  WorkgroupCheck(const WorkgroupCheck&) = delete;  // Its parts point at each other.
  WorkgroupCheck& operator=(const WorkgroupCheck&) = delete;

  /// Returns the active lanes.
  LaneMask before(const Witness& by, const WaveStream& stream);
  Activity after(const Witness& by, const WaveStream& stream, LaneMask lanes, const Effects& effects, bool ended);

  /// After a ds_gws instruction, which the wave issues again and again until it has `passed`.
  void synchronize_grid(int wave, bool passed);

  void explain_fault(const Witness& by);
  void pass_barrier();
  void finish();

  std::size_t bytes_held() const;

 private:
  struct Wave {
    RegisterTracker registers;
    std::vector<std::uint32_t> unreleased;  ///< Stores and scoped loads whose completion others may come to rely on.
    std::unique_ptr<SpinWatch> spin;        ///< If the pass may poll.
    std::unique_ptr<RecentReads> reads;     ///< If it has atomics.
    std::optional<UseTrail> trail;          ///< If the pass follows loads.
    bool at_wave_sync = false;
    bool ended = false;
  };

  Activity access(const Witness& by, const WaveStream& stream, LaneMask lanes, const Effects& effects,
                  std::uint32_t number);
  void note_unused_reads();
  void control_caches(int wave, const InstructionFacts& facts, std::uint32_t number);
  void keep_fence_waits(int wave, const InstructionFacts& facts, std::uint32_t number);

  template <class Addresses>
  Activity watch(const IssuedAccess& issued, const Addresses& addresses, LaneMask lanes, bool in_lds);

  Pass& pass_;
  std::uint64_t workgroup_;
  std::vector<WaveHistory> histories_;
  std::vector<Wave> waves_;
  Ordering ordering_;
  BarrierWatch barriers_;
  LdsRaces lds_;
  GlobalRaces global_;
  std::optional<UndefinedValues> undefined_;
};

}  // namespace cdnasim::check
