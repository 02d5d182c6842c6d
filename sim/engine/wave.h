// What the engine keeps about a resident wave, its SIMD and its workgroup.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "sim/engine/instruction_buffer.h"
#include "sim/engine/issue_rules.h"
#include "sim/engine/wait_counter.h"
#include "sim/isa/spin_detector.h"
#include "sim/isa/started_workgroup.h"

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
};

struct alignas(kHostLineBytes) Wave {
  static constexpr std::size_t kHotBytes = 3 * kHostLineBytes;  ///< Up to the entries.

  Cycle ready = kNever;  ///< Its next attempt. Every cycle before this has been given a cause.
  InstructionIndex next = 0;
  std::uint8_t simd = 0;
  std::uint8_t priority = 0;
  std::uint8_t idle_lanes = 0;
  bool draining = false;  ///< Past s_endpgm; `next` stays there.
  Line fetched_line{};
  WaveStream* stream = nullptr;
  WaveRecorder* recorder = nullptr;
  std::int64_t executed = 0;
  double effort = 0;
  std::array<Cycle, kProducers> last_issue{};
  InstructionBuffer buffer;

  WaitCounter lgkmcnt{lgkm_entries};
  WaitCounter vmcnt{vm_entries};
  Workgroup* workgroup = nullptr;  ///< Null while the slot is free.
  int index = 0;                   ///< Within the workgroup.
  SpinDetector spin;

  Cycle begin = 0;  ///< From the start of the launch.
  Cycle slot_free = 0;
  WaitCounter::Entries lgkm_entries, vm_entries;
};

/// The waves of a SIMD, kept inside it.
class WaveList {
 public:
  auto begin() const { return waves_.begin(); }
  auto end() const { return waves_.begin() + size_; }
  std::span<Wave*> items() { return {waves_.data(), size_}; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  void push_back(Wave* wave) { waves_.at(size_++) = wave; }
  void erase(Wave* wave) { size_ -= std::ranges::remove(items(), wave).size(); }

 private:
  std::size_t size_ = 0;
  std::array<Wave*, 16> waves_{};
};

struct alignas(kHostLineBytes) Simd {
  static constexpr std::size_t kHotBytes = 3 * kHostLineBytes;

  Cycle next_attempt = kNever;
  std::array<Cycle, kPorts> port_free{};
  std::array<Cycle, kFollowers> mfma_allows{};

  Cycle vector_issue = -1;
  std::uint8_t pipes_left = 0;  ///< By the vector instruction that issued then; see TimedOp::leaves.
  int at_barrier = 0;           ///< Of its waves.
  WaveList by_priority;         ///< The oldest first among equals.

  Cycle active_since = 0;
  std::vector<std::unique_ptr<Wave>> slots;
};

}  // namespace engine
}  // namespace cdnasim
