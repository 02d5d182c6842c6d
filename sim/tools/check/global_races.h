// Finds the races, stale reads and stray accesses of one workgroup in global memory, whose history the pass keeps.
#pragma once

#include "sim/tools/check/barrier_watch.h"
#include "sim/tools/check/global_rules.h"
#include "sim/tools/check/issued_access.h"
#include "sim/tools/check/pass.h"

namespace cdnasim {
class Region;
}

namespace cdnasim::check {

class GlobalRaces final : private Judge {
 public:
  GlobalRaces(Pass& pass, Ordering& ordering, BarrierWatch& barriers);

  /// The addresses are in Pass::reached. Throws ReadsNeeded.
  PastEnd access(const IssuedAccess& issued);

  /// In place of access(), for an instruction that has faulted.
  void explain_fault(const Witness& by);

 private:
  bool races_with(const Accessor& earlier) override;
  LaneMask lanes_to_record(const IssuedAccess& issued, PastEnd& past_end);
  bool note_use(const Region& region, const IssuedAccess& issued);
  void note_stray(const Witness& by, int lane, bool faults);
  void touch(const IssuedAccess& issued, LaneMask lanes, Role role);
  void note_tests_before(InstructionIndex store);
  void report(const Shadow::Clash& clash);

  Pass& pass_;
  Ordering& ordering_;
  BarrierWatch& barriers_;
  GlobalRules rules_;
  Shadow::AccessId current_ = 0;
};

}  // namespace cdnasim::check
