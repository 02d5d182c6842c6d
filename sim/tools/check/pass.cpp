#include "sim/tools/check/pass.h"

#include <algorithm>
#include <list>

#include "model/machine/machine.h"
#include "sim/analysis/wording.h"
#include "sim/run/execution.h"
#include "sim/tools/check/workgroup_order.h"
#include "sim/tools/check/workgroup_run.h"

namespace cdnasim::check {
namespace {

/// For the history of global memory, with the default budget or a smaller one.
constexpr double kHistoryBytes = 500e6;
constexpr std::int64_t kEffortBetweenReports = 100'000;

/// Runs workgroups one after another, each to its end. While one waits for a flag, others are started beside it, up to
/// as many as the GPU holds.
class LaunchRun {
 public:
  explicit LaunchRun(Pass& pass)
      : pass_(pass), order_(pass.subject.job.launch.grid, pass.plan.first, pass.subject.options.workgroups) {
    const Machine& machine = *pass.subject.job.machine;
    room_ = static_cast<std::size_t>(occupancy(machine, pass.resources).workgroups_per_cu) *
            machine.device.cus_per_xcd * machine.device.xcds;
  }

  void run() {
    try {
      while (!pass_.outcome.cut_short) {
        const std::optional<std::uint64_t> workgroup = order_.next(pass_.spent(), pass_.outcome.handed_over);
        if (!workgroup) break;
        start(*workgroup);
        if (!waiting_.empty()) help(*workgroup);
      }
    } catch (const KernelFault& fault) {
      pass_.outcome.fault = fault;
    }
    for (WorkgroupRun& run : waiting_) run.finish();
    waiting_.clear();
  }

 private:
  void start(std::uint64_t workgroup) {
    pass_.outcome.started.push_back(workgroup);
    waiting_.emplace_back(pass_, workgroup);
    advance(std::prev(waiting_.end()));
  }

  /// Returns whether the workgroup did anything but poll.
  bool advance(std::list<WorkgroupRun>::iterator run) {
    const WorkgroupRun::State state = run->advance();
    if (state == WorkgroupRun::State::Ended) {
      run->finish();
      pass_.outcome.coverage.workgroups.push_back(run->number());
      waiting_.erase(run);
    }
    report_progress();
    return state != WorkgroupRun::State::Stuck;
  }

  void help(std::uint64_t waiter) {
    order_.wait_at(waiter);
    Outcome& outcome = pass_.outcome;
    std::int64_t last_progress = outcome.coverage.wave_instructions;
    for (std::size_t batch = 1; !waiting_.empty() && !outcome.cut_short;) {
      bool moved = false;
      for (std::size_t started = 0; started < batch && waiting_.size() < room_ && !outcome.cut_short; ++started) {
        const std::optional<std::uint64_t> workgroup = order_.neighbour();
        if (!workgroup) break;
        start(*workgroup);
        moved = true;
      }
      const std::size_t before = waiting_.size();
      for (auto run = waiting_.begin(); run != waiting_.end() && !outcome.cut_short;) moved |= advance(run++);
      // Going round those that wait must not cost more than starting others does.
      batch = waiting_.size() < before ? 0 : std::clamp<std::size_t>(2 * batch, waiting_.size() / 4 + 1, 1 << 20);
      if (moved) last_progress = outcome.coverage.wave_instructions;
      if (outcome.coverage.wave_instructions - last_progress > pass_.subject.options.max_instructions) give_up();
    }
  }

  void give_up() {
    // Out of their order, workgroups may wait for more predecessors than the GPU could hold.
    pass_.outcome.cut_short = true;
    if (order_.is_as_dispatched()) waiting_.front().report_deadlock();
  }

  void report_progress() {
    const Outcome& outcome = pass_.outcome;
    const CheckOptions& options = pass_.subject.options;
    if (!options.progress || outcome.effort < next_report_) return;
    next_report_ = outcome.effort + kEffortBetweenReports;
    const std::uint64_t done = outcome.coverage.workgroups.size();
    const std::uint64_t all = std::min<std::uint64_t>(outcome.coverage.launch_workgroups, options.workgroups);
    if (!options.progress({done, all, 0, outcome.coverage.wave_instructions,
                           std::min(1.0, std::max(share(done, all), pass_.spent()))}))
      throw Cancelled();
  }

  Pass& pass_;
  WorkgroupOrder order_;
  std::size_t room_ = 0;
  std::list<WorkgroupRun> waiting_;
  std::int64_t next_report_ = 0;
};

}  // namespace

Pass::Pass(Subject& checked, const Plan& planned, Executor& source, ReachedMemory& lanes)
    : subject(checked), plan(planned), executor(source), reached(lanes), resources(source.dispatch().resources) {
  reached = {};
  outcome.exits.resize(subject.facts.size());
  outcome.coverage.launch_workgroups = executor.dispatch().workgroups;
  for (InstructionIndex index = 0; const InstructionFacts& facts : subject.facts) {
    const MemoryShape& memory = facts.timing.memory;
    const bool scalar = facts.timing.unit == Unit::Smem;
    // An executor that had to turn to computing everything no longer follows what steers through memory.
    const bool steering = executor.steers(index++) || subject.executing.values;
    outcome.everything_steers &= steering;
    steers.push_back(steering && !facts.writes.empty());
    may_poll |= steers.back() && facts.is_memory() && (!scalar || memory.policy.sc0);
    has_atomics |= facts.lds_role == LdsRole::Atomic || memory.op == MemoryOp::Atomic;
    may_acquire |= memory.fence == Fence::Invalidate || (memory.op == MemoryOp::Load && memory.policy.sc1);
  }
}

Race::Values Pass::values_of(const Shadow::Clash& clash) const {
  if (!plan.values) return Race::Values::Unknown;
  if (!clash.differs) return Race::Values::Same;
  return plan.scrambled.empty() ? Race::Values::Different : Race::Values::DifferentIfRandom;
}

Race::Update Pass::update_by(InstructionIndex store, const Shadow& shadow, bool one_address) {
  const auto feeds = [&](InstructionIndex load) { return subject.loads.of(load).updates.contains(store); };
  if (std::ranges::none_of(shadow.own_reads(), feeds)) return Race::Update::None;
  return one_address ? Race::Update::OneAddress : Race::Update::Scattered;
}

double Pass::memory_spent() const {
  return share(global.bytes_held(),
               kHistoryBytes * std::max(1.0, share(subject.options.budget, CheckOptions().budget)));
}

double Pass::spent() const {
  return std::max(plan.budget > 0 ? share(outcome.effort, plan.budget) : 1, memory_spent());
}

Outcome run_pass(Subject& subject, const Plan& plan) {
  ReachedMemory reached;
  ExecutorOptions options = subject.executing;
  options.values |= plan.values;
  options.scrambled = plan.scrambled;
  options.reached = &reached;
  std::optional<Outcome> outcome;
  while (!outcome) {
    try {
      with_executor(subject.job, options, [&](Executor& executor) {
        if (!plan.values) subject.executing.values = options.values;
        Pass pass(subject, plan, executor, reached);
        LaunchRun(pass).run();
        if (pass.outcome.fault) pass.outcome.fault->device_output = executor.device_output();
        pass.outcome.warnings = executor.warnings();
        pass.outcome.coverage.gaps = executor.assumptions();
        outcome = std::move(pass.outcome);
      });
    } catch (const ReadsNeeded&) {
      continue;
    }
  }
  if (!plan.values) subject.executing.needed_stores = options.needed_stores;
  return std::move(*outcome);
}

}  // namespace cdnasim::check
