// Finds races and stray accesses in one workgroup's LDS.
//
// An access is ordered before another wave's if a wait completed it before a barrier that the other wave has since
// passed, or if the other wave has read a flag that was set after it. Within a wave, LDS instructions keep their
// order, but loads into LDS do not keep it with them.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "sim/tools/check/barrier_watch.h"
#include "sim/tools/check/issued_access.h"
#include "sim/tools/check/pass.h"

namespace cdnasim::check {

class LdsRaces final : private Judge {
 public:
  LdsRaces(Pass& pass, std::span<WaveHistory> waves, Ordering& ordering, BarrierWatch& barriers,
           std::uint32_t allocated)
      : pass_(pass), waves_(waves), ordering_(ordering), barriers_(barriers), allocated_(allocated) {}

  void access(const IssuedAccess& issued, const LdsAccess& where);

  /// Call at the workgroup's end.
  void report();

  std::size_t bytes_held() const { return shadow_.bytes_held(); }

 private:
  struct Found {
    Shadow::Clash clash;
    Shadow::AccessId later = 0;
    Moment deadline;  ///< Of the earlier access, in its wave.
    Race::Update update = Race::Update::None;
  };

  bool races_with(const Accessor& earlier) override;
  Moment deadline_for(const Accessor& earlier, const Accessor& later);
  Operation& operation(const Accessor& access) { return waves_[access.wave].operation(access.number); }
  LaneMask lanes_inside(const IssuedAccess& issued, const Lanes& addresses, LaneMask active, std::uint32_t bytes);
  void touch_values(const IssuedAccess& issued, int part, const Lanes& addresses, LaneMask lanes, int bytes);
  Race race_of(const Found& found);
  Race::Excuse excuse_for(const Found& found);

  Pass& pass_;
  std::span<WaveHistory> waves_;
  Ordering& ordering_;
  BarrierWatch& barriers_;
  std::uint32_t allocated_;
  Shadow shadow_;
  Shadow::AccessId current_ = 0;
  std::map<std::pair<InstructionIndex, InstructionIndex>, std::vector<Found>> found_;
};

}  // namespace cdnasim::check
