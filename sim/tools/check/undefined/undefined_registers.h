// Which lanes of a wave's registers hold undefined values. Of a scalar register, which bits.
#pragma once

#include <array>
#include <optional>

#include "sim/exec/registers/wave_state.h"
#include "sim/tools/check/undefined/flow_rules.h"
#include "sim/tools/check/undefined/origin.h"

namespace cdnasim::check {

/// Which of an instruction's sources hold their real values.
enum class Computed : std::uint8_t { Nothing, Scalars, Everything };

class UndefinedRegisters {
 public:
  explicit UndefinedRegisters(const RegisterSet& unset);

  /// Call before an ALU instruction runs. A choice by a value that is not computed is taken to go both ways.
  /// Returns the use if the instruction branches on an undefined value, or puts one in EXEC.
  std::optional<UndefinedUse> execute(InstructionIndex index, const InstructionFacts& facts, const FlowRule& rule,
                                      const WaveState& state, Computed computed);

  /// The lanes in which an instruction that takes this register as a number gets an undefined one.
  LaneMask lanes(int bit) const;

  /// As instruction `reader` sees it.
  Origin origin(int bit, InstructionIndex reader) const;

  /// Gives `written` lanes of a register a new value. A scalar register is undefined if any lane is.
  void assign(int bit, LaneMask written, LaneMask undefined, const Origin& origin);

 private:
  class Step;

  std::array<LaneMask, RegisterSet{}.size()> undefined_{};
  std::array<Origin, RegisterSet{}.size()> origins_{};
  bool knows_exec_ = true;  ///< A change of EXEC that steers nothing is not carried out.
};

}  // namespace cdnasim::check
