// A workgroup in mid-run, as it passes between timed and untimed execution.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/isa/wave_source.h"

namespace cdnasim {

struct WavePosition {
  InstructionIndex next = kNoInstruction;  ///< That means that it has ended.
  bool at_barrier = false;                 ///< It has executed the barrier before `next`, and waits there.

  bool can_run() const { return next != kNoInstruction && !at_barrier; }
  friend bool operator==(WavePosition, WavePosition) = default;
};

struct StartedWorkgroup {
  struct Wave {
    WavePosition position;
    std::int64_t executed = 0;
  };

  /// Starts workgroup `number` of `source`, with each wave at its first instruction.
  static StartedWorkgroup start(WaveSource& source, std::uint64_t number, Placement placement);

  std::uint64_t number = 0;
  Placement placement;
  std::unique_ptr<WorkgroupStream> stream;
  std::vector<Wave> waves;
  Cycle begin = kNever;  ///< From the start of the launch.
};

/// Throws the KernelFault of a wave that has run `limit` instructions.
[[noreturn]] void exceed_instruction_limit(const Program& program, InstructionIndex at, std::uint64_t workgroup,
                                           int wave, std::int64_t limit);

/// Throws the KernelFault of a launch in which no wave can go on. `detail` is added to the message.
[[noreturn]] void report_deadlock(const Program& program, InstructionIndex at, std::uint64_t workgroup, int wave,
                                  const std::string& detail);

}  // namespace cdnasim
