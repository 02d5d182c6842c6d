#include "sim/formats/thread_trace/memory_durations.h"

#include <algorithm>
#include <deque>
#include <tuple>

namespace cdnasim::thread_trace {
namespace {

/// A wait that also covers an LDS instruction this recent may have ended for that, and so dates no load.
constexpr Cycle kLdsShadow = 160;
constexpr std::uint32_t kUnbounded = ~std::uint32_t{0};

/// Durations are compared only within a kind.
enum Kind : std::uint8_t { VectorLoad, VectorStore, Scalar, Kinds };

/// For a kind with no known duration within a bound: about the fastest that it can be.
constexpr std::array<std::uint32_t, Kinds> kFastest{128, 256, 44};

Kind kind_of(const TimingClass& timing) {
  if (timing.unit == Unit::Smem) return Scalar;
  return timing.memory.op == MemoryOp::Load ? VectorLoad : VectorStore;
}

class DurationFinder {
 public:
  explicit DurationFinder(std::span<const TimingClass> classes) : classes_(classes) {}

  void follow(WaveTrace& wave) {
    vm_.clear();
    lgkm_.clear();
    for (Event& event : wave.events) {
      const TimingClass& timing = classes_[event.instruction];
      if (timing.unit == Unit::Vmem) vm_.push_back(&event);
      if (timing.unit == Unit::Lds || timing.unit == Unit::Smem) lgkm_.push_back(&event);
      if (timing.kind == TimingKind::WaitCount) wait(wave, event, timing.vmcnt, timing.lgkmcnt);
      if (timing.kind == TimingKind::End) wait(wave, event, 0, 0);
    }
    // Only a recording that stops early leaves operations in flight.
    for (const auto* queue : {&vm_, &lgkm_}) {
      for (Event* event : *queue) bound(*event, kUnbounded);
    }
  }

  void estimate_the_bounded() {
    for (auto& durations : known_) std::ranges::sort(durations);
    for (Event* event : bounded_) {
      const Kind kind = kind_of(classes_[event->instruction]);
      const auto within = std::ranges::upper_bound(known_[kind], event->latency) - known_[kind].begin();
      event->latency = within > 0 ? known_[kind][(within - 1) / 2] : std::min(event->latency, kFastest[kind]);
    }
  }

 private:
  Unit unit_of(const Event& event) const { return classes_[event.instruction].unit; }

  void bound(Event& event, std::uint32_t longest) {
    if (unit_of(event) == Unit::Lds) return;
    event.latency = longest;
    bounded_.push_back(&event);
  }

  void retire(std::deque<Event*>& queue, std::size_t left) {
    for (; queue.size() > left; queue.pop_front()) covered_.push_back(queue.front());
  }

  /// The covered operation that a stalled wait ended for.
  Event* awaited(Cycle end) const {
    const auto rank = [&](const Event* event) {
      const bool plausible = unit_of(*event) != Unit::Lds || end - event->issue() <= kLdsShadow;
      return std::tuple(plausible, unit_of(*event) == Unit::Lds, event);
    };
    return *std::ranges::max_element(covered_, {}, rank);
  }

  void wait(WaveTrace& wave, Event& wait, std::size_t vmcnt, std::size_t lgkmcnt) {
    covered_.clear();
    retire(vm_, vmcnt);
    retire(lgkm_, lgkmcnt);
    const Cycle end = wait.issue() + kIssueSlot;
    Event* cause = wait.stall > 0 && !covered_.empty() ? awaited(end) : nullptr;
    for (Event* event : covered_) {
      const auto duration = static_cast<std::uint32_t>(end - event->issue());
      if (event != cause || unit_of(*event) == Unit::Lds) {
        bound(*event, duration);
      } else {
        event->latency = duration;
        known_[kind_of(classes_[event->instruction])].push_back(duration);
      }
    }
    if (cause == nullptr || classes_[wait.instruction].kind == TimingKind::End) return;
    wait.link = static_cast<std::uint32_t>(cause - wave.events.data());
    const Unit unit = unit_of(*cause);
    wait.cause = unit == Unit::Lds ? Cause::WaitLds : unit == Unit::Smem ? Cause::WaitSmem : Cause::WaitVmem;
  }

  std::span<const TimingClass> classes_;
  std::deque<Event*> vm_, lgkm_;  ///< In flight, oldest first.
  std::vector<Event*> covered_;   ///< By the current wait.
  std::array<std::vector<std::uint32_t>, Kinds> known_;
  std::vector<Event*> bounded_;  ///< Their latency holds the bound.
};

}  // namespace

void infer_memory_durations(std::span<WaveTrace> waves, std::span<const TimingClass> classes) {
  DurationFinder finder(classes);
  for (WaveTrace& wave : waves) finder.follow(wave);
  finder.estimate_the_bounded();
}

}  // namespace cdnasim::thread_trace
