#include "sim/exec/untimed/pass.h"

#include <algorithm>
#include <list>
#include <memory>
#include <utility>

#include "model/machine/machine.h"
#include "sim/exec/untimed/runner.h"
#include "sim/support/error.h"
#include "sim/support/workers.h"

namespace cdnasim {
namespace {

/// What an XCD does between two sync points. Stores count for more, because the source holds them until then.
constexpr double kEffortPerRound = 32768;
constexpr double kEffortOfStore = 64;

/// Short, so that a wave that waits for another of its workgroup soon lets that one run.
constexpr double kEffortPerTurn = 512;

/// This much of a wave's turn is free if it ends in a wait, or pollers would leave no round for those they wait for.
constexpr double kEffortOfPoll = kEffortPerTurn;

/// By then, whatever was stored before the spinning began has been seen.
constexpr int kDeadlockRounds = 64;

struct Launched {
  const Machine& machine;
  WaveSource& source;
  const UntimedOptions& options;
  Dispatch dispatch;
  UntimedCode code;
  std::vector<std::int64_t> lengths;
  double turn = 0;
};

/// Runs each workgroup to its end before it starts the next, which keeps the host's caches warm and finds an endless
/// loop at once. Only when workgroups wait does it start more, up to as many as the XCD holds.
class XcdPass {
 public:
  XcdPass(Launched& launch, int xcd)
      : launch_(&launch),
        xcd_(xcd),
        next_(launch.options.only_workgroup.value_or(xcd)),
        tally_(launch.code.runs().size()),
        lds_costs_(launch.machine),
        runner_(launch.machine, launch.code, launch.options.max_instructions, tally_, lds_costs_, nullptr) {
    const Machine& machine = launch.machine;
    const int room = occupancy(machine, launch.dispatch.resources).workgroups_per_cu * machine.device.cus_per_xcd;
    for (int slot = room; slot-- > 0;) free_slots_.push_back(slot);
  }

  void run_round() {
    double enough = runner_.effort() + kEffortPerRound;
    // Those that the round does not reach come first in the next.
    std::list<Resident> waiting;
    while (runner_.effort() < enough && (!resident_.empty() || start_next())) {
      UntimedWorkgroup& workgroup = resident_.front().workgroup;
      workgroup.resume();
      const double before = runner_.effort();
      bool waits = false;
      do waits = !take_turn(workgroup);
      while (!waits && runner_.effort() < enough);
      if (workgroup.ended()) {
        end_first();
      } else {
        if (waits)
          enough += std::min(runner_.effort() - before, kEffortOfPoll * static_cast<double>(workgroup.waves.size()));
        waiting.splice(waiting.end(), resident_, resident_.begin());
      }
    }
    resident_.splice(resident_.end(), waiting);
  }

  bool finished() const { return resident_.empty() && next_ >= launch_->dispatch.workgroups; }

  /// Whether nothing here can go on by itself.
  bool stuck() const {
    const auto is_stuck = [](const Resident& resident) { return resident.workgroup.stuck_wave() >= 0; };
    return !can_start() && std::ranges::all_of(resident_, is_stuck);
  }

  const UntimedWorkgroup& any_resident() const { return resident_.front().workgroup; }
  UntimedRunner& runner() { return runner_; }
  const Tally& tally() const { return tally_; }

 private:
  struct Resident {
    UntimedWorkgroup workgroup;
    int slot;
  };

  bool can_start() const { return next_ < launch_->dispatch.workgroups && !free_slots_.empty(); }

  bool start_next() {
    if (!can_start()) return false;
    const Machine::Device& device = launch_->machine.device;
    const int slot = free_slots_.back();
    free_slots_.pop_back();
    const int cu = slot % device.cus_per_xcd;
    Placement placement{.xcd = xcd_, .shader_engine = cu % device.shader_engines, .cu = cu};
    const int waves = launch_->dispatch.resources.waves;
    for (int wave = slot / device.cus_per_xcd * waves; std::ssize(placement.waves) < waves; ++wave)
      placement.waves.push_back({.simd = wave % kSimdsPerCu, .slot = wave / kSimdsPerCu});
    resident_.push_back({{StartedWorkgroup::start(launch_->source, next_, std::move(placement)), 0}, slot});
    next_ = launch_->options.only_workgroup ? launch_->dispatch.workgroups : next_ + device.xcds;
    return true;
  }

  /// Whether any wave can go on before the next sync point.
  bool take_turn(UntimedWorkgroup& workgroup) {
    const double level = workgroup.latest_clock();
    for (UntimedWorkgroup::Thread& thread : workgroup.threads) thread.clock = level;
    runner_.advance(workgroup, level + launch_->turn);
    return workgroup.can_go_on();
  }

  void end_first() {
    const auto& [workgroup, slot] = resident_.front();
    if (workgroup.number < launch_->lengths.size()) launch_->lengths[workgroup.number] = workgroup.executed();
    ++tally_.workgroups;
    free_slots_.push_back(slot);
    resident_.pop_front();
  }

  Launched* launch_;
  int xcd_;
  std::uint64_t next_;
  Tally tally_;
  LdsCostCache lds_costs_;
  UntimedRunner runner_;
  std::list<Resident> resident_;
  std::vector<int> free_slots_;
};

class Pass {
 public:
  Pass(const Machine& machine, WaveSource& source, const UntimedOptions& options)
      : launch_{machine, source, options, source.dispatch(), {source.program(), source.dispatch()}} {
    std::uint64_t& workgroups = launch_.dispatch.workgroups;
    if (options.first_workgroups > 0) workgroups = std::min(workgroups, options.first_workgroups);
    std::vector<double> efforts;
    for (const TimingClass& timing : launch_.code.timing())
      efforts.push_back(timing.memory.op == MemoryOp::Load ? 1 : kEffortOfStore);
    launch_.code.set_efforts(efforts);
    launch_.turn = kEffortPerTurn + std::ranges::max(launch_.code.runs(), {}, &UntimedCode::Run::effort).effort;
    if (options.only_workgroup) {
      xcds_.push_back(std::make_unique<XcdPass>(launch_, *options.only_workgroup % machine.device.xcds));
      return;
    }
    launch_.lengths.resize(std::min(workgroups, UntimedResult::kMostLengths));
    for (int xcd = 0; xcd < machine.device.xcds; ++xcd) xcds_.push_back(std::make_unique<XcdPass>(launch_, xcd));
  }

  UntimedResult run() {
    with_workers(launch_.options.threads, xcds_.size(), [&](bool threaded) {
      while (!std::ranges::all_of(xcds_, &XcdPass::finished)) {
        run_each(xcds_.size(), threaded, [&](std::size_t xcd) { xcds_[xcd]->run_round(); });
        launch_.source.synchronize();
        if (launch_.options.only_workgroup && xcds_.front()->runner().depended_on_timing()) break;
        watch();
      }
    });
    return gather();
  }

 private:
  void watch() {
    Progress state{.workgroups = launch_.dispatch.workgroups};
    for (const auto& xcd : xcds_) {
      state.workgroups_done += xcd->tally().workgroups;
      state.wave_instructions += xcd->tally().stepped_untimed;
    }
    state.done = static_cast<double>(state.workgroups_done) / static_cast<double>(state.workgroups);
    if (launch_.options.progress && !launch_.options.progress(state)) throw Cancelled();

    const auto unfinished = std::ranges::find_if_not(xcds_, &XcdPass::finished);
    const bool stuck = unfinished != xcds_.end() && std::ranges::all_of(xcds_, &XcdPass::stuck);
    const bool any_ended = std::exchange(workgroups_done_, state.workgroups_done) != state.workgroups_done;
    stuck_rounds_ = stuck && !any_ended ? stuck_rounds_ + 1 : 0;
    if (stuck_rounds_ < kDeadlockRounds) return;
    const UntimedWorkgroup& workgroup = (*unfinished)->any_resident();
    const int wave = workgroup.stuck_wave();
    report_deadlock(launch_.source.program(), workgroup.waves[wave].position.next, workgroup.number, wave, "");
  }

  UntimedResult gather() {
    UntimedResult result{.workgroup_lengths = std::move(launch_.lengths)};
    Tally total(launch_.code.runs().size());
    for (const auto& xcd : xcds_) {
      xcd->runner().flush();
      total.add_instructions(xcd->tally());
      result.lds_bank_cycles += xcd->tally().lds_bank_cycles;
      result.wave_instructions += xcd->tally().stepped_untimed;
      result.depends_on_timing |= xcd->runner().depended_on_timing();
    }
    result.worst_lds = total.worst_lds_in_order();
    result.instructions = std::move(total.instructions);
    return result;
  }

  Launched launch_;
  std::vector<std::unique_ptr<XcdPass>> xcds_;
  std::uint64_t workgroups_done_ = 0;
  int stuck_rounds_ = 0;
};

}  // namespace

UntimedResult run_untimed_pass(const Machine& machine, WaveSource& source, const UntimedOptions& options) {
  return Pass(machine, source, options).run();
}

}  // namespace cdnasim
