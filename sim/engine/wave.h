// What the engine keeps about a resident wave, its SIMD and its workgroup.
#pragma once

#include <algorithm>
#include <array>
#include <list>
#include <memory>
#include <vector>

#include "sim/engine/instruction_buffer.h"
#include "sim/engine/issue_rules.h"
#include "sim/engine/wait_counter.h"
#include "sim/isa/spin_detector.h"
#include "sim/isa/started_workgroup.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

class WaveRecorder;

// The executor has a Wave and a Workgroup too, and the linker would take one's constructor for the other's.
inline namespace engine {

struct Wave;

/// One without a stream has been handed over, and its waves only wait for their last accesses. Each of `waves` has its
/// count of instructions as of its last barrier, or of its end.
struct Workgroup : StartedWorkgroup {
  explicit Workgroup(StartedWorkgroup started) : StartedWorkgroup(std::move(started)) {}

  int resident_waves = 0;
  int running_waves = 0;  ///< Those that have not reached s_endpgm.

  struct Arrival {
    engine::Wave* wave;
    Cycle time;
    InstructionIndex next;
  };
  std::vector<Arrival> at_barrier;
  std::list<Workgroup>::iterator place;  ///< In its CU's list.
};

/// Why a wave cannot issue, and until when. kNever means that a later sync point gives the time.
struct Stall {
  Cycle until = 0;
  Cause cause = Cause::Issue;
  const WaitCounter::Entry* awaited = nullptr;
};

struct alignas(kHostLineBytes) Wave {
  static constexpr std::size_t kHotBytes = 4 * kHostLineBytes;

  /// Its next attempt. Every cycle before this has been given a cause. kNever while it is parked or at a barrier.
  Cycle ready = kNever;
  InstructionIndex next = 0;
  std::uint8_t simd = 0;
  std::uint8_t rank = 0;  ///< In its SIMD's list.
  std::uint8_t idle_lanes = 0;
  std::uint8_t forms = 0;  ///< A mask for TimedOp::form: 0 has it treat every instruction as Form::Any.
  WaveStream* stream = nullptr;
  std::int64_t executed = 0;
  WaitCounter lgkmcnt{lgkm_entries};
  WaitCounter vmcnt{vm_entries};

  double effort = 0;
  std::array<Cycle, kProducers> last_issue{};
  InstructionBuffer buffer;

  Line fetched_line{};
  WaveRecorder* recorder = nullptr;
  Workgroup* workgroup = nullptr;  ///< Null while the slot is free.
  bool draining = false;           ///< Past s_endpgm; `next` stays there.
  std::uint8_t priority = 0;
  std::uint8_t number = 0;  ///< Within the CU, by its slot.
  int index = 0;            ///< Within the workgroup.
  Stall parked;             ///< While it is parked: why, and in `until` since when.
  Cycle begin = 0;          ///< From the start of the launch.

  SpinDetector spin;
  Cycle slot_free = 0;
  WaitCounter::Entries lgkm_entries, vm_entries;
};

/// The waves of a SIMD by priority, the oldest first among equals, with the time of each one's next attempt.
class WaveList {
 public:
  static constexpr std::uint64_t kRanks = 16;

  struct Entry {
    Cycle key = kNever * (kRanks / kIssueSlot);  ///< Orders by time and then by rank.
    Wave* wave = nullptr;

    Cycle ready() const { return key / kRanks * kIssueSlot; }
  };

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.begin() + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  Cycle next_attempt() const { return next_attempt_; }
  Wave& next_to_attempt() const { return *next_; }

  /// Call when the wave's `ready` has changed.
  CDNASIM_INLINE void update(const Wave& wave) {
    entries_[wave.rank].key = key_of(wave.ready, wave.rank);
    find_next();
  }

  void insert(Wave& wave);
  void erase(const Wave& wave);

  /// Call when priorities or ages have changed.
  void sort();

 private:
  static constexpr Cycle key_of(Cycle ready, int rank) { return ready * (kRanks / kIssueSlot) + rank; }

  CDNASIM_INLINE void find_next() {
    Cycle first = std::min(entries_[0].key, entries_[1].key);
#pragma GCC unroll 1
    for (std::size_t rank = 2; rank < size_; rank += 2)
      first = std::min(first, std::min(entries_[rank].key, entries_[rank + 1].key));
    next_attempt_ = Entry{first}.ready();
    next_ = entries_[first % kRanks].wave;
  }

  void move_up(std::size_t rank);
  void place(std::size_t rank, Entry entry);

  Cycle next_attempt_ = kNever;
  Wave* next_ = nullptr;
  std::size_t size_ = 0;
  std::array<Entry, kRanks> entries_{};
};

struct alignas(kHostLineBytes) Simd {
  static constexpr std::size_t kHotBytes = 4 * kHostLineBytes;

  std::array<Cycle, kPorts> port_free{};
  std::array<Cycle, kFollowers> mfma_allows{};

  Cycle vector_issue = -1;
  std::uint8_t pipes_left = 0;  ///< By the vector instruction that issued then; see TimedOp::leaves.
  bool priorities_changed = false;
  int at_barrier = 0;  ///< Of its waves.
  WaveList waves;

  Cycle active_since = 0;
  std::vector<std::unique_ptr<Wave>> slots;
};

}  // namespace engine
}  // namespace cdnasim
