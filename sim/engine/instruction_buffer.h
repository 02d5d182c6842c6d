#pragma once

#include <algorithm>
#include <utility>

#include "model/machine/core_values.h"
#include "sim/engine/issue_rules.h"

namespace cdnasim {

/// The two blocks of code that a wave holds: the one that it is in, and the next. It asks for another when it
/// leaves a block, so only code that goes through blocks faster than they come ever waits.
class InstructionBuffer {
 public:
  /// Starts afresh at `op`, whose block arrives at `arrival`.
  void refill(const CoreValues::Fetch& fetch, const TimedOp& op, Cycle arrival) {
    block_ = op.block;
    arrivals_ = {arrival, arrival + fetch.interval};
  }

  /// When `op` is all there, given that the instruction before it issued at `now`.
  Cycle reach(const CoreValues::Fetch& fetch, const TimedOp& op, Cycle now) {
    // Arrivals only get later, so a mask does for a branch that the host could not predict.
    const Cycle left_block = std::exchange(block_, op.block) != op.block ? -1 : 0;
    const Cycle next = std::max(now + fetch.latency, arrivals_[1] + fetch.interval);
    arrivals_[0] = std::max(arrivals_[0], arrivals_[1] & left_block);
    arrivals_[1] = std::max(arrivals_[1], next & left_block);
    return arrivals_[op.straddles ? 1 : 0];
  }

 private:
  friend struct AluRun;

  std::uint32_t block_ = 0;
  std::array<Cycle, 2> arrivals_{};
};

}  // namespace cdnasim
