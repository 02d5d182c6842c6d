// Finds registers that one wave uses or overwrites before their load is known to have landed.
#pragma once

#include <array>
#include <cstdint>

#include "sim/tools/check/race_log.h"

namespace cdnasim::check {

class RegisterTracker {
 public:
  RegisterTracker(WaveHistory& history, RaceLog& log, std::uint64_t workgroup, int wave)
      : history_(&history), log_(&log), workgroup_(workgroup), wave_(wave) {}

  /// The history's current instruction, with `lanes` active. `issued` is its own operation, or 0.
  void execute(const std::vector<InstructionFacts>& facts, LaneMask lanes, std::uint32_t issued);

 private:
  void require(const std::vector<InstructionFacts>& facts, Operation& load, Race::Kind kind, std::uint32_t issued);

  WaveHistory* history_;
  RaceLog* log_;
  std::uint64_t workgroup_;
  int wave_;

  /// For each register, the operation that loads it, until the first instruction that depends on that.
  std::array<std::uint32_t, RegisterSet{}.size()> loading_{};
};

}  // namespace cdnasim::check
