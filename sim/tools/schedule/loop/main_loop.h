// The hottest loop of any kernel, as a schedule: its instructions against its MFMAs, and other orders of them.
//
//   const MainLoop loop = time_main_loop(prepare({.input = "gemm.toml"}));
//   const OptimizedLoop found = optimize_loop(loop);
//   write_file("faster.s", found.loop.job.program->listing);
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/time_change.h"
#include "sim/run/run.h"
#include "sim/tools/schedule/loop/search_options.h"

namespace cdnasim {

/// Means over the loop's iterations.
struct LoopStep {
  InstructionIndex instruction = 0;
  int index = -1;  ///< As in a custom schedule: i is MFMA i and what follows it, and -1 is the top of the loop.
  double cycles = 0;
  double stall = 0;            ///< The part of `cycles` in which it did not issue.
  Cause cause = Cause::Issue;  ///< Of most of the stall.
  double conflict_cycles = 0;  ///< Of an LDS instruction.
};

struct MainLoop {
  Job job;
  Result result;

  const Loop& loop() const { return result.loops.front(); }
};

/// Simulates the job. Throws InputError if it runs no loop.
MainLoop time_main_loop(const Job& job, const EngineOptions& options = {});

std::vector<LoopStep> steps_of(const Result& result, const Loop& loop);

/// The program's listing with one instruction of the loop moved to where another is. It takes along what it may not
/// pass, and stops at a label or a branch. Waits and wait states are placed afresh. Throws InputError.
std::string listing_with_move(const Program& program, const Loop& loop, InstructionIndex moved, InstructionIndex place,
                              const Defines& defines = {});

struct OptimizedLoop {
  MainLoop loop;  ///< The one given, unless `improved`.
  bool improved = false;
  TimeChange change;
  int verified_workgroups = 0;  ///< In these, the new order gave the same values; 0 if there is no buffer to compare.
  std::vector<std::string> rejected;  ///< Why faster orders were not taken.
};

/// Searches the orders that keep every dependence, and times the best as whole launches. Throws InputError.
OptimizedLoop optimize_loop(const MainLoop& given, const OptimizeOptions& search = {},
                            const EngineOptions& options = {});

}  // namespace cdnasim
