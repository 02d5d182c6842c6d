// Steps the waves of one workgroup from barrier to barrier, with no timing, and has what they do checked.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/tools/check/workgroup_check.h"

namespace cdnasim::check {

class WorkgroupRun {
 public:
  /// Waiting and Stuck both mean that another workgroup should run. Stuck has done nothing but poll.
  enum class State : std::uint8_t { Ended, Waiting, Stuck };

  WorkgroupRun(Pass& pass, std::uint64_t workgroup);

  /// Sets Outcome::cut_short if the pass's limits do not let it go on. Throws KernelFault.
  State advance();

  /// Hands what was found to the pass.
  void finish() { check_.finish(); }

  [[noreturn]] void report_deadlock() const;
  std::uint64_t number() const { return workgroup_; }

 private:
  struct Wave {
    WaveStream* stream = nullptr;
    InstructionIndex next = kNoInstruction;
    bool at_barrier = false;
    bool released = false;  ///< It may run the delayed instruction that it stands before.
    std::int64_t instructions = 0;

    bool runnable() const { return next != kNoInstruction && !at_barrier; }
  };

  /// What the waves did in one turn each.
  struct Round {
    bool progress = false;
    bool polls_memory = false;
    bool touches_memory = false;
    int lds_pollers = 0;
    Wave* held_back = nullptr;
  };

  void take_turn(int index, Round& round);
  WorkgroupCheck::Activity step(int index);
  bool waits_for_ever(const Round& round);
  std::uint64_t fingerprint() const;
  bool exceeds_limits() const;
  bool by_chance();

  Pass& pass_;
  std::uint64_t workgroup_;
  std::unique_ptr<WorkgroupStream> stream_;
  std::vector<Wave> waves_;
  WorkgroupCheck check_;
  bool shuffles_;
  std::uint64_t draws_ = 0;
  Effects effects_;
  int coherent_reads_ = 0;         ///< Since another workgroup had a turn.
  std::uint64_t idle_rounds_ = 0;  ///< In a row, in which the waves did nothing but poll LDS.
  std::uint64_t idle_fingerprint_ = 0;
};

}  // namespace cdnasim::check
