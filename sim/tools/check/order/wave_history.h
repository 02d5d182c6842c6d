// The memory operations, waits and barriers of one wave, and what they guarantee.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "sim/isa/timing_class.h"

namespace cdnasim::check {

/// Vector memory and LDS each complete in order. Scalar memory does not, so only a count of 0 covers it.
enum class Queue : std::uint8_t { Vmem, Lds, Scalar };
enum class Counter : std::uint8_t { Vm, Lgkm };

constexpr Counter counter_of(Queue queue) { return queue == Queue::Vmem ? Counter::Vm : Counter::Lgkm; }
constexpr int largest_count(Counter counter) { return counter == Counter::Vm ? kMaxVmcnt : kMaxLgkmcnt; }
constexpr std::string_view name_of(Counter counter) { return counter == Counter::Vm ? "vmcnt" : "lgkmcnt"; }
constexpr int count_of(const TimingClass& wait, Counter counter) {
  return counter == Counter::Vm ? wait.vmcnt : wait.lgkmcnt;
}

/// A number of operations of each queue.
struct QueueCounts : std::array<std::uint32_t, 3> {
  std::uint32_t& of(Queue queue) { return (*this)[static_cast<int>(queue)]; }
  std::uint32_t of(Queue queue) const { return (*this)[static_cast<int>(queue)]; }
};

/// A point in a wave's life.
struct Moment {
  InstructionIndex instruction = kNoInstruction;
  QueueCounts issued{};
  QueueCounts complete{};                ///< Guaranteed by the waits so far.
  std::array<std::uint32_t, 2> waits{};  ///< How many have passed, by counter.
};

inline constexpr std::uint32_t kNeverNeeded = ~std::uint32_t{0};

struct Operation {
  InstructionIndex instruction = 0;
  std::uint32_t sequence = 0;              ///< In its queue, from 1.
  std::uint32_t epoch = 0;                 ///< The barriers that its wave had passed.
  std::uint32_t offset = 0;                ///< Instructions since the last of them.
  std::uint32_t needed_by = kNeverNeeded;  ///< It must be complete once this many waits of its counter have passed.
  Queue queue = Queue::Vmem;
  bool reported = false;
  LaneMask lanes = 0;

  bool complete_at(const Moment& moment) const { return sequence <= moment.complete.of(queue); }
};

/// The smallest change that makes an operation complete in time.
struct Remedy {
  enum class Kind : std::uint8_t { TightenWait, AddWait, AddBarrier } kind = Kind::AddWait;
  InstructionIndex at = kNoInstruction;  ///< The wait to change, where to add one, or the barrier before the race.
  Counter counter = Counter::Vm;
  int count = 0;
};

/// What the executions of one counter of one s_waitcnt were needed for.
struct WaitDuty {
  std::optional<int> loosest;
  std::set<InstructionIndex> guards;
};
using WaitDuties = std::map<std::pair<InstructionIndex, Counter>, WaitDuty>;

class WaveHistory {
 public:
  /// Call before each instruction.
  void advance(InstructionIndex instruction) {
    now_.instruction = instruction;
    ++offset_;
  }

  /// Each records the current instruction. issue returns the operation's number, from 1.
  std::uint32_t issue(Queue queue, LaneMask lanes);
  void wait(const TimingClass& counts);
  void arrive_at_barrier();
  void end();

  Operation& operation(std::uint32_t number) { return operations_[number - 1]; }
  std::uint32_t operations() const { return operations_.size(); }
  const Moment& now() const { return now_; }
  std::size_t bytes_held() const;

  /// Where this wave stood when the workgroup entered `epoch`, which is at least 1. A wave that had ended by then has
  /// completed everything.
  const Moment& entering(std::uint32_t epoch) const { return epoch <= barriers_.size() ? barriers_[epoch - 1] : now_; }

  /// Notes that `operation` must be complete at `deadline`, and returns whether that is guaranteed.
  static bool require(Operation& operation, const Moment& deadline);
  Remedy remedy(const Operation& operation, const Moment& deadline) const;

  /// Charges each operation that was needed to the last wait that covers it in time.
  void add_duties(WaitDuties& duties) const;

 private:
  struct Wait {
    InstructionIndex instruction = 0;
    int count = 0;
    QueueCounts issued{};

    /// The largest count with which it would cover `operation`; negative if that came later.
    int count_for(const Operation& operation) const;
  };

  Moment now_;
  std::uint32_t offset_ = 0;
  std::vector<Operation> operations_;
  std::array<std::vector<Wait>, 2> waits_;
  std::vector<Moment> barriers_;
};

}  // namespace cdnasim::check
