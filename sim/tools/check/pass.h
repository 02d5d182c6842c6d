// One run of the checker over a launch, or over part of it. check.cpp says which passes make up a check.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <set>
#include <vector>

#include "sim/analysis/hazards/missing_wait_states.h"
#include "sim/exec/executor.h"
#include "sim/exec/wave/reached_memory.h"
#include "sim/tools/check/check.h"
#include "sim/tools/check/defect_log.h"
#include "sim/tools/check/load_uses.h"
#include "sim/tools/check/order/shadow.h"
#include "sim/tools/check/race_log.h"
#include "sim/tools/check/unused/use_trail.h"

namespace cdnasim::check {

/// The launch, and what the passes learn about it.
struct Subject {
  const Job& job;
  const CheckOptions& options;
  const std::vector<InstructionFacts>& facts;
  std::optional<FlowModel> flow;  ///< A snippet has none, since nothing says what it starts with.
  ExecutorOptions executing;
  LoadUses loads{*job.program, facts};

  /// For each instruction: a wave has been seen to repeat it until another changed what it reads.
  std::vector<bool> polls;

  /// The LDS addresses that they read. Other reads there are polls too: peeled off a loop, or never made to wait.
  std::set<std::uint64_t> flags;

  /// For each instruction: it reads the value that a compare-and-swap starts from, or only tests whether an atomic
  /// minimum or maximum is needed. An old value does no harm to either.
  std::vector<bool> seeds;

  /// Volatile loads by which a wave decides, without waiting, whether to store to the same bytes. They read no flag.
  std::set<InstructionIndex> tests_before_store;

  // Buffers, by address.
  std::set<std::uint64_t> written;  ///< Reads of the others cannot race, and are not recorded.
  std::set<std::uint64_t> read, steering;
};

/// A buffer has been written after reads of it went unrecorded. The pass starts again.
struct ReadsNeeded : std::exception {};

struct Plan {
  std::vector<std::uint64_t> first;      ///< Workgroups to run before any other, whatever the budget.
  std::int64_t budget = 0;               ///< For the others.
  std::int64_t limit = 0;                ///< At which even a workgroup that has begun is given up.
  bool values = false;                   ///< Compute everything, and compare stores.
  std::vector<std::uint64_t> scrambled;  ///< See ExecutorOptions.
  bool reverses_waves = false;
  std::uint64_t shuffle = 0;  ///< If not 0, the seed by which the waves and workgroups of `first` take turns at random.
  std::set<InstructionIndex> delayed;  ///< A wave runs these only when no other can go on.
  const FollowedLoads* followed = nullptr;
};

struct Outcome {
  RaceLog races;
  DefectLog defects;
  WaitDuties duties;
  std::vector<Exits> exits;
  CheckCoverage coverage;
  std::vector<ExecutionWarning> warnings;
  std::optional<KernelFault> fault;
  std::vector<std::uint64_t> started;  ///< The workgroups, in order.

  // With Plan::followed.
  UnusedReadTable unused;
  bool as_expected = true;  ///< Exactly those lanes were left out of the search.
  bool misled = false;      ///< One that was left out was used.

  std::int64_t effort = 0;            ///< In wave instructions, with other work converted to those.
  std::int64_t effort_of_values = 0;  ///< What computing values would add.
  bool everything_steers = true;      ///< The executor has given up telling what does.
  bool handed_over = false;           ///< Some accesses were ordered by a flag or a counter.
  bool cut_short = false;             ///< A workgroup was not run to its end.
};

struct Pass {
  Pass(Subject& checked, const Plan& planned, Executor& source, ReachedMemory& lanes);

  /// The part of its memory that the pass has used up, and the larger of that and the part of its budget.
  double memory_spent() const;
  double spent() const;

  /// What a clash of two stores says about their values.
  Race::Values values_of(const Shadow::Clash& clash) const;

  /// For the store at hand in `shadow`, whose lanes collide.
  Race::Update update_by(InstructionIndex store, const Shadow& shadow, bool one_address);

  Subject& subject;
  const Plan& plan;
  Executor& executor;
  ReachedMemory& reached;
  std::vector<bool> steers;  ///< For each instruction: its result can reach an address or a branch.
  WorkgroupResources resources;
  bool may_poll = false;  ///< Some load of data that can change steers a wave.
  bool has_atomics = false;
  bool may_acquire = false;  ///< The code has what it takes to read what another workgroup hands over.

  Shadow global;
  Clock at_wave_sync;                  ///< What the waves that have come to a ds_gws instruction knew.
  std::set<std::uint64_t> unrecorded;  ///< Buffers that have been read without a record.
  Outcome outcome;
  Joiner joiner{outcome.effort};
};

/// A fault of the kernel is part of the outcome. Throws InputError and Cancelled.
Outcome run_pass(Subject& subject, const Plan& plan);

}  // namespace cdnasim::check
