#include "sim/tools/replay/address_delays.h"

#include <algorithm>
#include <map>

#include "model/memory/vector_memory.h"
#include "sim/isa/program.h"
#include "sim/isa/timing_class.h"

namespace cdnasim {
namespace {

/// On hardware the address unit alone keeps instructions up to 16 cycles apart, give or take a slot.
constexpr Cycle kLongestSpacing = 20;

/// One CU's address unit and L1, in which every miss is answered at a given time.
class RecordedL1 {
 public:
  RecordedL1(const MemoryValues& values, const Recording& recording)
      : values_(with_queue_of_one(values)), recording_(recording), l1_(values_, requests_, stats_) {
    l1_.open({0, kNever});
  }

  /// Returns when it leaves the address unit.
  Cycle send(const Event& event, const MemoryShape& shape, Cycle answered) {
    VectorMemory::Access access{.issued = event.issue(),
                                .op = shape.op,
                                .policy = shape.policy,
                                .latency = static_cast<int>(std::min(answered, VectorMemory::kLongestGiven))};
    std::span<const LineTouch> lines;
    if (event.link != kNoLink) {
      const LineRange range = recording_.footprints[event.link];
      lines = std::span(recording_.lines).subspan(range.first, range.count);
    }
    access.cycles = VectorMemory::address_cycles(values_.l1, shape.bytes, lines);
    if (event.link == kNoLink) {
      dense_.resize(divide_up(shape.bytes * kLanes, kLineBytes));
      for (LineTouch& touch : dense_) touch = {Line{++dense_lines_}, LineTouch::kBothHalves};
      lines = dense_;
    }
    l1_.send(access, lines);
    return l1_.accepts_at();
  }

  void hold(Cycle cycles) { l1_.send({.cycles = static_cast<int>(cycles), .latency = 0}, {}); }

 private:
  /// It then accepts an instruction just as the last has left.
  static MemoryValues with_queue_of_one(MemoryValues values) {
    values.l1.queue = 1;
    return values;
  }

  MemoryValues values_;
  const Recording& recording_;
  L2Requests requests_;
  VectorMemory::Stats stats_;
  VectorMemory l1_;
  std::vector<LineTouch> dense_;
  std::uint64_t dense_lines_ = 0;
};

}  // namespace

AddressDelays unexplained_address_delays(const MemoryValues& values, const Result& recorded, bool simulated) {
  std::vector<TimingClass> classes;
  for (const Instruction& instruction : recorded.program->instructions)
    classes.push_back(timing_class(instruction, recorded.program->target));
  std::map<std::pair<int, int>, std::vector<const Event*>> issues_by_cu;
  for (const WaveTrace& wave : recorded.recording.waves) {
    for (const Event& event : wave.events) {
      if (classes[event.instruction].unit == Unit::Vmem) issues_by_cu[{wave.xcd, wave.cu}].push_back(&event);
    }
  }
  AddressDelays delays;
  for (auto& [cu, issues] : issues_by_cu) {
    std::ranges::sort(
        issues, {}, [](const Event* event) { return std::tuple(event->issue(), event->attempt, event->instruction); });
    RecordedL1 l1(values, recorded.recording);
    for (std::size_t leaving = 0, entering = values.l1.queue; entering < issues.size(); ++leaving, ++entering) {
      const Event& event = *issues[leaving];
      const Cycle expected = l1.send(event, classes[event.instruction].memory, simulated ? 0 : event.latency);
      const Cycle left = issues[entering]->issue();
      const Cycle blocked = left - std::max(issues[entering]->attempt, issues[entering - 1]->issue());
      if (blocked <= (simulated ? kIssueSlot : kLongestSpacing) || left <= expected) continue;
      l1.hold(delays[&event] = std::min(left - expected, VectorMemory::kLongestGiven));
    }
  }
  return delays;
}

}  // namespace cdnasim
