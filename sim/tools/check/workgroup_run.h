// Steps the waves of one workgroup from barrier to barrier, with no timing, and checks what they do.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/analysis/hazards/missing_wait_states.h"
#include "sim/exec/executor.h"
#include "sim/tools/check/check.h"
#include "sim/tools/check/lds_shadow.h"
#include "sim/tools/check/register_tracker.h"

namespace cdnasim::check {

/// What the workgroups of one check share.
struct Session {
  const Job& job;
  const CheckOptions& options;
  const std::vector<InstructionFacts>& facts;
  DeviceMemory* memory = nullptr;
  Executor* executor = nullptr;
  bool has_values = false;

  RaceLog races;
  WaitDuties duties;
  std::vector<Exits> exits;
  CheckCoverage coverage;
  bool unknown_lds_addresses = false;
  bool too_long = false;  ///< A workgroup's history outgrew its limit, and its later part ran unchecked.
};

class WorkgroupRun {
 public:
  /// A workgroup that is not `checked` runs only for the sake of one that waits for it.
  WorkgroupRun(Session& session, std::uint64_t workgroup, bool checked);

  /// Returns true at the workgroup's end, or false when it is polling memory and another must run first.
  /// Throws KernelFault.
  bool advance();

  /// Hands what was found to the session.
  void finish();

 private:
  struct Wave {
    WaveStream* stream = nullptr;
    InstructionIndex next = kNoInstruction;
    bool at_barrier = false;
    std::int64_t instructions = 0;
    std::vector<std::uint32_t> unreleased;  ///< Stores and scoped loads whose completion others may come to rely on.
    std::uint64_t polled = 0;               ///< The address of the last memory access.
    int polls = 0;                          ///< Coherent reads of it in a row.

    bool runnable() const { return next != kNoInstruction && !at_barrier; }
  };

  void step(int index);
  void watch_polling(Wave& wave, const InstructionFacts& facts) const;
  void observe(int wave, InstructionIndex index, LaneMask lanes);
  void track_ordering(int wave, const InstructionFacts& facts, std::uint32_t issued);

  Session& session_;
  std::uint64_t workgroup_;
  bool checking_;
  std::unique_ptr<WorkgroupStream> stream_;
  std::vector<Wave> waves_;
  std::vector<WaveHistory> histories_;
  std::vector<RegisterTracker> registers_;
  std::unique_ptr<LdsShadow> lds_;
  Effects effects_;
};

}  // namespace cdnasim::check
