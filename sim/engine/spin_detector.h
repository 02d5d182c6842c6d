#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/isa/wave_source.h"

namespace cdnasim {

/// Notices that a wave goes round a loop without changing its state or storing anything, as when it polls a flag.
/// Looks ever more rarely at a wave that makes progress.
class SpinDetector {
 public:
  bool spinning() const { return spinning_; }
  void note_store() { stored_ = true; }

  void note_backward_branch(InstructionIndex branch, std::int64_t executed, const WaveStream& stream) {
    if (executed < next_look_) return;
    if (branch_ == kNoInstruction) {
      branch_ = branch;
      hash_ = stream.state_hash();
    } else if (branch == branch_) {
      spinning_ = !stored_ && hash_ != 0 && hash_ == stream.state_hash();
      if (!spinning_) look_later(executed);
    } else {
      if (executed - seen_ > kLongestLoop) look_later(executed);
      return;
    }
    seen_ = executed;
    stored_ = false;
  }

 private:
  static constexpr std::int64_t kLongestLoop = 4096;

  void look_later(std::int64_t executed) {
    spinning_ = false;
    branch_ = kNoInstruction;
    next_look_ = executed + std::min(3 * executed, 16 * kLongestLoop);
  }

  std::int64_t next_look_ = 256;
  std::int64_t seen_ = 0;
  std::uint64_t hash_ = 0;
  InstructionIndex branch_ = kNoInstruction;
  bool stored_ = false;
  bool spinning_ = false;
};

}  // namespace cdnasim
