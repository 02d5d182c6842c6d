// Finds the lanes of loads whose values a wave never uses, by going backwards over what it has run.
//
// A value is used if it reaches a store, an atomic, an address, a branch or EXEC, in its own lane or in another.
// The branches of a detour whose results are unused do not count.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "sim/exec/registers/wave_state.h"
#include "sim/tools/check/unused/detours.h"

namespace cdnasim::check {

/// For each dword of a load, some of its lanes. A scalar load has a lane for each dword instead.
using LoadLanes = std::array<LaneMask, 4>;

/// One execution of a load.
struct UnusedRead {
  std::uint32_t turn = 0;  ///< Among its wave's executions of the loads that are followed.
  InstructionIndex instruction = 0;
  LoadLanes lanes{};

  auto operator<=>(const UnusedRead&) const = default;
};

/// Of each wave of a workgroup, by turn.
using UnusedReads = std::vector<std::vector<UnusedRead>>;

/// Most workgroups of a launch have the same unused reads, and share one list.
class UnusedReadTable {
 public:
  UnusedReadTable() = default;
  UnusedReadTable(UnusedReadTable&&) = default;
  UnusedReadTable& operator=(UnusedReadTable&&) = default;

  /// Once the table is full, it forgets those that it has not seen before.
  void add(std::uint64_t workgroup, UnusedReads reads);

  /// For a workgroup that it does not know, it guesses those of the first that it does. Null if it has none.
  const UnusedReads* of(std::uint64_t workgroup) const;

 private:
  std::set<UnusedReads> distinct_;
  std::map<std::uint64_t, const UnusedReads*> by_workgroup_;
  std::size_t held_ = 0;
};

/// What the workgroups of a pass share.
struct FollowedLoads {
  const std::vector<InstructionFacts>& facts;
  std::vector<UseRule> rules;
  Detours detours = find_detours(facts, rules);
  std::vector<bool> followed;  ///< For each instruction.
  UnusedReadTable expected;    ///< The pass leaves these out of its search for races.
};

class UseTrail {
 public:
  /// `expected` may be null.
  UseTrail(const FollowedLoads& loads, const std::vector<UnusedRead>* expected) : loads_(&loads), expected_(expected) {}

  /// Before an instruction runs. Unless it is `computed`, the executor passes over what it does to EXEC.
  void add(InstructionIndex index, const WaveState& state, bool computed);

  /// After a memory instruction has run, and found `in_range` lanes within its buffer. Returns the lanes that are
  /// expected to be unused, or null.
  const LoadLanes* access(LaneMask in_range);

  /// Unless the wave has `ended`, all that its registers hold may yet be used.
  std::vector<UnusedRead> finish(bool ended);

  /// After finish(): a lane was used, though it was expected not to be.
  bool was_misled() const { return misled_; }

 private:
  struct Step {
    InstructionIndex instruction = 0;
    bool opaque = false;  ///< The wave is in a mode in which the operands do not say what an instruction does.
    LaneMask may_run = 0, must_run = 0;
    LaneMask sends = kAllLanes;
  };

  /// The lanes of each vector register that later instructions need, and the bits of each scalar one.
  using Needs = std::array<LaneMask, RegisterSet{}.size()>;

  void walk_back(bool ended);
  std::size_t before_unused_detour(std::size_t position, const Needs& needs) const;
  void step_back(const Step& step, Needs& needs) const;
  LoadLanes unused_lanes(const Step& step, const Needs& needs) const;
  const LoadLanes* expected_of(std::uint32_t turn, InstructionIndex instruction) const;

  const FollowedLoads* loads_;
  const std::vector<UnusedRead>* expected_;
  std::vector<Step> steps_;
  std::vector<UnusedRead> unused_;
  std::uint32_t turns_ = 0;
  bool knows_exec_ = true;
  bool misled_ = false;
};

}  // namespace cdnasim::check
