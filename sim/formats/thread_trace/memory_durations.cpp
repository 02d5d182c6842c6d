#include "sim/formats/thread_trace/memory_durations.h"

#include <algorithm>
#include <deque>
#include <tuple>

#include "sim/formats/thread_trace/duration_distribution.h"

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
    waves_.push_back(&wave);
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
      for (Event* event : *queue) observe(*event, kUnbounded, false);
    }
  }

  std::vector<ObservedDuration> finish() {
    tighten_bounds(observed_[VectorLoad]);
    std::vector<ObservedDuration> all;
    for (int kind = 0; kind < Kinds; ++kind) {
      if (observed_[kind].empty()) continue;
      std::vector<DurationDistribution::Sample> samples;
      for (const auto& [wave, event, cycles, known] : observed_[kind])
        samples.push_back({cycles, known, std::min(cycles, kFastest[kind])});
      const DurationDistribution distribution(std::move(samples));
      for (const auto& [wave, event, cycles, known] : observed_[kind]) {
        waves_[wave]->events[event].latency =
            known ? cycles : std::min(cycles, distribution.quantile(distribution.share_within(cycles) / 2));
      }
      all.insert(all.end(), observed_[kind].begin(), observed_[kind].end());
    }
    return all;
  }

 private:
  Unit unit_of(const Event& event) const { return classes_[event.instruction].unit; }

  /// A CU's loads return in the order of their issue, so each is back no later than any that follows it.
  void tighten_bounds(std::vector<ObservedDuration>& loads) const {
    const auto cu_of = [&](const ObservedDuration& load) {
      return std::pair(waves_[load.wave]->xcd, waves_[load.wave]->cu);
    };
    const auto issue_of = [&](const ObservedDuration& load) { return waves_[load.wave]->events[load.event].issue(); };
    std::ranges::sort(loads, {},
                      [&](const auto& load) { return std::tuple(cu_of(load), issue_of(load), load.wave, load.event); });
    Cycle back = kNever;
    for (auto load = loads.rbegin(); load != loads.rend(); ++load) {
      if (load != loads.rbegin() && cu_of(*load) != cu_of(*std::prev(load))) back = kNever;
      back = std::min(back, issue_of(*load) + load->cycles);
      if (!load->known) load->cycles = static_cast<std::uint32_t>(back - issue_of(*load));
    }
  }

  void observe(const Event& event, std::uint32_t cycles, bool known) {
    if (unit_of(event) == Unit::Lds) return;
    observed_[kind_of(classes_[event.instruction])].push_back(
        {static_cast<std::uint32_t>(waves_.size() - 1),
         static_cast<std::uint32_t>(&event - waves_.back()->events.data()), cycles, known});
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
    for (Event* event : covered_) observe(*event, static_cast<std::uint32_t>(end - event->issue()), event == cause);
    if (cause == nullptr || classes_[wait.instruction].kind == TimingKind::End) return;
    wait.link = static_cast<std::uint32_t>(cause - wave.events.data());
    const Unit unit = unit_of(*cause);
    wait.cause = unit == Unit::Lds ? Cause::WaitLds : unit == Unit::Smem ? Cause::WaitSmem : Cause::WaitVmem;
  }

  std::span<const TimingClass> classes_;
  std::deque<Event*> vm_, lgkm_;   ///< In flight, oldest first.
  std::vector<Event*> covered_;    ///< By the current wait.
  std::vector<WaveTrace*> waves_;  ///< Those followed so far.
  std::array<std::vector<ObservedDuration>, Kinds> observed_;
};

}  // namespace

std::vector<ObservedDuration> infer_memory_durations(std::span<WaveTrace> waves, std::span<const TimingClass> classes) {
  DurationFinder finder(classes);
  for (WaveTrace& wave : waves) finder.follow(wave);
  return finder.finish();
}

}  // namespace cdnasim::thread_trace
