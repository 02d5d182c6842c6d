#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "sim/isa/wave_source.h"

namespace cdnasim {

/// Notices that a wave goes round a loop without changing its state or storing anything, as when it polls a flag.
/// Looks ever more rarely at a wave that makes progress.
class SpinDetector {
 public:
  /// A wave that has been away for longer than one round has left the loop.
  bool spinning(std::int64_t executed) const { return executed - seen_ <= period_; }

  void note_access(std::int64_t executed, bool stores) {
    stored_ |= stores;
    accessed_ = true;
    last_access_ = executed;
  }

  void note_backward_branch(InstructionIndex branch, std::int64_t executed, const WaveStream& stream) {
    // Only the first branch after a memory access counts, so that a delay loop between two polls does not hide them.
    const bool polls = executed - last_access_ < kLongestLoop;
    if ((!std::exchange(accessed_, false) && polls) || executed < next_look_) return;
    if (branch_ == kNoInstruction) {
      branch_ = branch;
      hash_ = stream.state_hash();
    } else if (branch != branch_) {
      if (executed - seen_ > kLongestLoop) look_later(executed);
      return;
    } else if (!stored_ && hash_ != 0 && hash_ == stream.state_hash()) {
      period_ = executed - seen_;
    } else {
      look_later(executed);
    }
    seen_ = executed;
    stored_ = false;
  }

 private:
  static constexpr std::int64_t kLongestLoop = 4096;

  void look_later(std::int64_t executed) {
    period_ = -1;
    branch_ = kNoInstruction;
    next_look_ = executed + std::min(3 * executed, 16 * kLongestLoop);
  }

  std::int64_t next_look_ = 256;
  std::int64_t last_access_ = -kLongestLoop;
  bool accessed_ = false;
  bool stored_ = false;
  InstructionIndex branch_ = kNoInstruction;
  std::int64_t seen_ = 0;
  std::int64_t period_ = -1;
  std::uint64_t hash_ = 0;
};

}  // namespace cdnasim
