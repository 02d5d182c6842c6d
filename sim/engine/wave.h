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
#include "sim/support/prefetch.h"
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
  Form form = Form::Shared;  ///< That of `next`; but Shared, which has every rule, once it drains or without shortcuts.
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
  struct {
    Cycle since;
    const WaitCounter::Entry* awaited;
    Cause cause;
  } parked{};
  Cycle begin = 0;  ///< From the start of the launch.

  SpinDetector spin;
  Cycle slot_free = 0;
  int slot = 0;
  alignas(kHostLineBytes) WaitCounter::Entries lgkm_entries, vm_entries;
};

/// A wave's next attempt, as one number that orders by the cycle, the SIMD's place in that cycle and the wave's rank.
/// It holds the form too, so that the host can branch on that as soon as it has the least.
class Attempt {
 public:
  Attempt() = default;
  Attempt(Cycle ready, int rank, Form form)
      : bits_(std::min(ready, kLatest) << kSlotShift | rank << kRankShift | static_cast<int>(form)) {}

  static constexpr int kRanks = 16;

  /// Far beyond any launch, for a wave that is not to be attempted.
  static constexpr Cycle kLatest = Cycle{1} << 52;

  Cycle cycle() const { return bits_ >> kSlotShift & -kIssueSlot; }
  unsigned place() const { return bits_ >> kSlotShift & (kIssueSlot - 1); }
  unsigned rank() const { return bits_ >> kRankShift & (kRanks - 1); }
  Form form() const { return static_cast<Form>(bits_ & ((1 << kRankShift) - 1)); }

  /// Attempts fall on whole slots, which leaves two bits for it.
  Attempt in_place(int place) const { return Attempt(bits_ + (place << kSlotShift)); }

  /// A wave of this rank comes first if it is ready before the cycle returned.
  Cycle limit_for(int other_rank) const { return ((bits_ - (other_rank << kRankShift)) >> kSlotShift) + 1; }

  friend Attempt earlier(Attempt one, Attempt other) { return Attempt(std::min(one.bits_, other.bits_)); }

 private:
  static constexpr int kRankShift = 3, kSlotShift = 7;

  explicit Attempt(std::int64_t bits) : bits_(bits) {}

  std::int64_t bits_ = kLatest << kSlotShift;
};

/// The waves of a SIMD by priority, the oldest first among equals.
class WaveList {
 public:
  struct Entry {
    Attempt attempt;
    Wave* wave = nullptr;
  };

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.begin() + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  Attempt first() const { return first_; }
  Wave& wave_of(Attempt attempt) const { return *entries_[attempt.rank()].wave; }

  /// The first attempt of any other wave. Follow it with put_back.
  CDNASIM_INLINE Attempt first_but(const Wave& wave) {
    if (size_ <= 2) return entries_[wave.rank ^ 1].attempt;
    entries_[wave.rank].attempt = {};
    return find_first();
  }

  CDNASIM_INLINE void put_back(const Wave& wave, Attempt others) {
    first_ = earlier(others, entries_[wave.rank].attempt = {wave.ready, wave.rank, wave.form});
  }

  /// Call when the wave's `ready` or `form` has changed.
  void update(const Wave& wave) { put_back(wave, first_but(wave)); }

  void insert(Wave& wave);
  void erase(const Wave& wave);

  /// Call when priorities or ages have changed.
  void sort();

 private:
  CDNASIM_INLINE Attempt find_first() const {
    Attempt first;
#pragma GCC unroll 1
    for (const Entry* entry = entries_.data(); entry < entries_.data() + size_; entry += 4) {
      first = earlier(
          first, earlier(earlier(entry[0].attempt, entry[1].attempt), earlier(entry[2].attempt, entry[3].attempt)));
    }
    return first;
  }

  void move_up(std::size_t rank);
  void place(std::size_t rank, Entry entry);

  Attempt first_;
  std::size_t size_ = 0;
  std::array<Entry, Attempt::kRanks> entries_{};
};

struct alignas(kHostLineBytes) Simd {
  static constexpr std::size_t kHotBytes = 5 * kHostLineBytes;

  struct Slot {
    std::unique_ptr<Wave> wave;
    bool taken = false;
  };

  std::array<Cycle, kPorts> port_free{};
  std::array<Cycle, kFollowers> mfma_allows{};

  Cycle vector_issue = -1;
  std::uint8_t pipes_left = 0;  ///< By the vector instruction that issued then; see TimedOp::leaves.
  bool priorities_changed = false;
  int at_barrier = 0;     ///< Of its waves.
  Cycle alone_until = 0;  ///< How far it may go on alone, as far as its own waves allow.
  Cycle active_since = 0;
  std::vector<Slot> slots;
  WaveList waves;
};

}  // namespace engine
}  // namespace cdnasim
