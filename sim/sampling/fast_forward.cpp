#include "sim/sampling/fast_forward.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/support/hash.h"

namespace cdnasim {
namespace {

/// Waves take turns of this many cycles. Longer turns would run faster, but reorder what the L1 sees.
constexpr double kRoundCycles = 1024;

/// An XCD's state fits the host's cache, and all of theirs does not.
constexpr int kRoundsPerSync = 8;
constexpr double kLongestTurn = 4 * kRoundCycles;

/// With this share of its slots empty, the device no longer goes at the same pace.
constexpr double kMostEmptySlots = 0.02;

/// A slot looks for the engine's positions for this many periods. Any longer would put it out of step with the others.
constexpr double kPeriodsToSeek = 3;

/// A workgroup that lives this many times as long as the mean has become the oldest on its CU, and may be going far
/// faster than the others. It may also be what ends the launch, so its speed has to be measured.
constexpr double kLongestLife = 2.5;

struct Slot {
  UntimedWorkgroup workgroup;  ///< Without a stream once the slot is empty.
  std::vector<WavePosition> left_at;
  double until = 0;  ///< On the clocks of its waves.
  double speed = 1;
  double elapsed = 0;  ///< At its last turn.

  /// It outlasts short workgroups, whose turns are cut by the time for which their slots would stand empty.
  bool keeps_own_time = false;
  bool replaced = false;
  bool due = false;    ///< For a turn in this round.
  bool seeks = false;  ///< For `left_at`.
};

/// The effort of a wave's end.
double mean_drain(const UntimedCode& code, const Pace& pace) {
  const Numbers executions = pace.timed().total_executions();
  double ends = 0, effort = 0;
  for (std::size_t index = 0; index < code.timing().size(); ++index) {
    if (code.timing()[index].kind != TimingKind::End) continue;
    ends += executions[index];
    effort += executions[index] * pace.efforts()[index];
  }
  return effort / std::max(ends, 1.0);
}

/// The engine left each wave some way into a stall. If all began theirs afresh, they would go on in step.
void stagger(UntimedWorkgroup& workgroup, const UntimedCode& code, double drain) {
  constexpr int kBits = 16;
  const double behind = static_cast<double>(hash_bits(workgroup.number, kBits)) / (1 << kBits);
  for (std::size_t index = 0; index < workgroup.waves.size(); ++index) {
    const WavePosition position = workgroup.waves[index].position;
    const double effort = position.can_run() ? code.runs()[position.next].effort_before : 0;
    if (std::isfinite(effort))
      workgroup.threads[index].clock = position.next == kNoInstruction ? (1 - behind) * drain : -behind * effort;
  }
}

/// Of each XCD. One that is ahead by chance would end early and leave a false tail, so its share is that of the long
/// run unless it has really changed.
Numbers effort_rates(const Pace& pace, const Pace& overall) {
  constexpr double kChance = 0.05;
  const Numbers recent = pace.effort_per_cycle();
  Numbers lasting = overall.effort_per_cycle();
  lasting *= recent.sum() / lasting.sum();
  return Numbers(std::abs(recent - lasting) - kChance * recent).max() <= 0 ? lasting : recent;
}

}  // namespace

class FastForward::XcdSlots : CacheTags {
 public:
  XcdSlots(const LaunchContext& launch, Xcd& xcd, const UntimedCode& code, const Pace& pace, const Speeds& speeds,
           Cycle begin, double effort_per_cycle, Cycle longest_life)
      : launch_(&launch),
        xcd_(&xcd),
        pace_(&pace),
        speeds_(&speeds),
        begin_(begin),
        effort_per_cycle_(effort_per_cycle),
        longest_life_(longest_life),
        runner_(launch.machine, code, launch.options.max_instructions, xcd.tally(), xcd.context().lds_costs, this) {
    const double drain = mean_drain(code, pace);
    for (const auto& cu : xcd.cus()) {
      queues_.push_back(cu->vector_memory().queued_requests());
      std::vector<Slot>& slots = slots_.emplace_back();
      for (StartedWorkgroup& lent : cu->lend()) {
        Slot& slot = slots.emplace_back(Slot{.workgroup = {std::move(lent), 0}});
        for (const StartedWorkgroup::Wave& wave : slot.workgroup.waves) slot.left_at.push_back(wave.position);
        stagger(slot.workgroup, code, drain);
        ++lent_;
      }
    }
    taken_ = lent_;
  }

  /// Gives every slot a turn in each round, of such a length that the XCD keeps the pace at which it was timed.
  void run_rounds(double from, int rounds) {
    for (int round = 1; round <= rounds && goes_on() && taken_ > 0; ++round) {
      const double elapsed = from + round * kRoundCycles;
      const double behind = elapsed * effort_per_cycle_ - runner_.effort() - effort_of_starts_;
      const double waves = static_cast<double>(taken_ * launch_->dispatch.resources.waves);
      take_turns(elapsed, std::clamp(behind / waves, 0.0, kLongestTurn));
    }
  }

  bool goes_on() const {
    const bool full = static_cast<double>(taken_) >= (1 - kMostEmptySlots) * static_cast<double>(lent_);
    return full && !has_straggler_ && !runner_.met_infinite_effort() && !runner_.depended_on_timing();
  }

  void begin_seeking(const Pace& overall, double cycles) {
    const auto comes_soon = [&](WavePosition position) {
      return position.next == kNoInstruction || overall.recurrence(position.next) <= cycles;
    };
    for (std::vector<Slot>& slots : slots_) {
      for (Slot& slot : slots) {
        if (slot.workgroup.stream && std::ranges::all_of(slot.left_at, comes_soon)) slot.seeks = true;
      }
    }
    seeking_ = true;
  }

  void take_turns(double elapsed, double turn) {
    for (std::vector<Slot>& slots : slots_) {
      set_speeds(slots);
      for (Slot& slot : slots) {
        slot.due = slot.workgroup.stream && (!seeking_ || slot.seeks);
        if (!slot.due) continue;
        slot.until += (slot.keeps_own_time ? kRoundCycles : turn) * slot.speed;
        slot.elapsed = elapsed;
      }
    }
    // New workgroups go to the slots in the order in which those came free, as the dispatcher would have it.
    do {
      freed_.clear();
      for (std::size_t cu = 0; cu < slots_.size(); ++cu) run_cu(cu);
      std::ranges::sort(freed_, {}, [](const Slot* slot) { return slot->workgroup.latest_clock() - slot->until; });
      for (Slot* slot : freed_) slot->due = replace(*slot);
    } while (!freed_.empty());
  }

  /// Slots stopped at different times. A new workgroup keeps the age that it had then, since age sets its priority.
  void give_back(Cycle now) {
    for (std::size_t cu = 0; cu < slots_.size(); ++cu) {
      for (std::size_t index = 0; Slot& slot : slots_[cu]) {
        Cycle& begin = slot.workgroup.begin;
        if (slot.replaced) begin = now - std::max(time_of(slot) - begin, kIssueSlot);
        if (auto displaced = xcd_->cus()[cu]->take_back(index++, std::move(slot.workgroup)))
          xcd_->dispatcher().resume(std::move(*displaced));
      }
      xcd_->cus()[cu]->vector_memory().replace_queued_requests(queues_[cu]);
    }
  }

  /// Call after each sync point.
  void resume() {
    for (std::vector<Slot>& slots : slots_) {
      for (Slot& slot : slots) slot.workgroup.resume();
    }
  }

  bool is_seeking() const {
    const auto seeks = [](const Slot& slot) { return slot.seeks && slot.workgroup.stream; };
    return std::ranges::any_of(slots_, [&](const auto& slots) { return std::ranges::any_of(slots, seeks); });
  }

  UntimedRunner& runner() { return runner_; }

 private:
  void touch(int cu, InstructionIndex instruction, std::span<const LineTouch> lines) override {
    const bool vector = launch_->ops[instruction].timing.unit == Unit::Vmem;
    xcd_->cus()[cu]->touch(instruction, lines, vector ? vector_requests_ : scalar_requests_);
  }

  void set_speeds(std::vector<Slot>& slots) {
    const auto age = [](const Slot& slot) { return std::pair(slot.workgroup.begin, slot.workgroup.number); };
    for (Slot& slot : slots) {
      Rank rank{.residents = 0};
      for (const Slot& other : slots) {
        if (!other.workgroup.stream) continue;
        ++rank.residents;
        rank.older += age(other) < age(slot) ? 1 : 0;
      }
      const std::optional<double> speed = speeds_->of(slot.workgroup.number, rank);
      slot.speed = speed.value_or(1);
      slot.keeps_own_time = speed && !speeds_->are_long_lived();
      const bool unknown = !speed || speeds_->was_climbing(slot.workgroup.number);
      has_straggler_ |= unknown && slot.workgroup.stream && time_of(slot) - slot.workgroup.begin > longest_life_;
    }
  }

  void run_cu(std::size_t cu) {
    if (std::ranges::none_of(slots_[cu], &Slot::due)) return;
    std::vector<LineRequest>& queue = queues_[cu];
    vector_requests_.clear();
    vector_requests_.end_at(std::ranges::copy(queue, vector_requests_.room_for(queue.size())).out);
    for (Slot& slot : slots_[cu]) {
      if (std::exchange(slot.due, false)) take_turn(slot);
    }
    const std::span all(vector_requests_.begin(), vector_requests_.end());
    std::ranges::copy(all.last(queue.size()), queue.begin());
    xcd_->l2().touch(scalar_requests_);
    xcd_->l2().touch(all.first(all.size() - queue.size()));
    scalar_requests_.clear();
  }

  void take_turn(Slot& slot) {
    UntimedWorkgroup& workgroup = slot.workgroup;
    if (!seeking_) {
      runner_.advance(workgroup, slot.until);
    } else if (runner_.seek(workgroup, slot.left_at, slot.until)) {
      slot.seeks = false;
      return;
    }
    if (workgroup.ended() && workgroup.latest_clock() <= slot.until) freed_.push_back(&slot);
  }

  /// The cycle of the launch that the slot's workgroup has come to.
  Cycle time_of(const Slot& slot) const {
    const double ago = std::clamp(slot.until - slot.workgroup.latest_clock(), 0.0, kRoundCycles);
    return begin_ + std::llround(slot.elapsed - ago);
  }

  bool replace(Slot& slot) {
    const Cycle end = std::max(time_of(slot), slot.workgroup.begin + kIssueSlot);
    xcd_->tally().add_workgroup(slot.workgroup, end);
    slot.replaced = true;
    UntimedWorkgroup& workgroup = slot.workgroup;
    workgroup.stream.reset();
    const std::optional<std::uint64_t> number = xcd_->dispatcher().take_next();
    if (!number) {
      --taken_;
      return false;
    }
    const double start = pace_->efforts()[launch_->ops.size()];
    workgroup = {StartedWorkgroup::start(launch_->source, *number, std::move(workgroup.placement)),
                 workgroup.latest_clock() + start};
    workgroup.begin = end;
    effort_of_starts_ += start * launch_->dispatch.resources.waves;
    return true;
  }

  const LaunchContext* launch_;
  Xcd* xcd_;
  const Pace* pace_;
  const Speeds* speeds_;
  Cycle begin_;
  double effort_per_cycle_;
  Cycle longest_life_;
  UntimedRunner runner_;
  std::vector<std::vector<Slot>> slots_;  ///< By CU.
  std::vector<Slot*> freed_;
  std::size_t lent_ = 0, taken_ = 0;
  LineRequests vector_requests_, scalar_requests_;  ///< Of the CU whose turn it is.

  /// By CU: its latest requests, as many as its queue held. They keep their order, since the old ones leave first and
  /// the engine gets the new ones in their place.
  std::vector<std::vector<LineRequest>> queues_;
  double effort_of_starts_ = 0;
  bool seeking_ = false;
  bool has_straggler_ = false;
};

FastForward::FastForward(const LaunchContext& launch, Device& device, const UntimedCode& code, const Pace& pace,
                         const Pace& overall, const Speeds& speeds)
    : device_(&device), overall_(&overall) {
  const Numbers rates = effort_rates(pace, overall);
  const std::size_t start = launch.ops.size();
  const Cycle longest_life = overall.has_timed(start) ? std::llround(kLongestLife * overall.recurrence(start)) : kNever;
  for (const auto& xcd : device.xcds())
    xcds_.push_back(std::make_unique<XcdSlots>(launch, *xcd, code, pace, speeds, device.now() + device.skipped(),
                                               rates[xcd->number()], longest_life));
}

FastForward::~FastForward() = default;

bool FastForward::depended_on_timing() const {
  return std::ranges::any_of(xcds_, [](const auto& xcd) { return xcd->runner().depended_on_timing(); });
}

void FastForward::run(const std::function<void(XcdSlots&)>& task) {
  device_->run_untimed([&](std::size_t xcd) {
    xcds_[xcd]->resume();
    task(*xcds_[xcd]);
  });
  device_->report_progress();
}

bool FastForward::advance(double cycles) {
  bool goes_on = true;
  for (auto left = static_cast<int>(std::ceil(cycles / kRoundCycles)); goes_on && left > 0;) {
    const int rounds = std::min(left, kRoundsPerSync);
    run([&](XcdSlots& xcd) { xcd.run_rounds(elapsed_, rounds); });
    elapsed_ += rounds * kRoundCycles;
    left -= rounds;
    goes_on = std::ranges::all_of(xcds_, &XcdSlots::goes_on);
  }
  for (const auto& xcd : xcds_) xcd->runner().flush();
  return goes_on;
}

void FastForward::seek() {
  const double cycles = kPeriodsToSeek * overall_->period();
  for (const auto& xcd : xcds_) xcd->begin_seeking(*overall_, cycles);
  const double end = elapsed_ + cycles;
  do {
    elapsed_ += kRoundCycles;
    run([&](XcdSlots& xcd) { xcd.take_turns(elapsed_, kRoundCycles); });
  } while (elapsed_ < end && std::ranges::any_of(xcds_, &XcdSlots::is_seeking));
  for (const auto& xcd : xcds_) xcd->runner().flush();
}

void FastForward::finish(Cycle cycles) {
  device_->skip(cycles);
  for (const auto& xcd : xcds_) xcd->give_back(device_->now() + device_->skipped());
}

}  // namespace cdnasim
