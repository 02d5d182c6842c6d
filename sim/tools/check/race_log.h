// The races that were found, one for each pair of instructions, and their wording.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "sim/analysis/hazards/instruction_facts.h"
#include "sim/result/finding.h"
#include "sim/tools/check/wave_history.h"

namespace cdnasim::check {

struct Race {
  enum class Kind : std::uint8_t { RegisterRead, RegisterOverwritten, Lds };

  /// Why it may do no harm, which makes it a warning.
  enum class Excuse : std::uint8_t { None, CounterFull, ResultUnused, SameValue, OwnLoadIsSlower, PingPong };

  struct Party {
    InstructionIndex instruction = 0;
    int wave = 0;
    std::uint32_t offset = 0;  ///< Instructions since the wave's last barrier.
  };

  Kind kind = Kind::RegisterRead;
  Excuse excuse = Excuse::None;
  Party first, second;
  std::uint64_t workgroup = 0;
  RegisterSet registers;
  std::uint32_t low_byte = 0, high_byte = 0, bytes = 0;  ///< In LDS: `bytes` of those from low to high.
  InstructionIndex deadline = kNoInstruction;            ///< Where `first` had to be complete.
  Remedy remedy;
};

/// So many younger operations follow that the counter cannot hold them all: the wave stalls until this one is done.
bool overflows_counter(const Operation& operation, const Moment& deadline);

class RaceLog {
 public:
  void add(const Race& race);

  /// Races that one change mends make one finding.
  std::vector<Finding> findings(const Program& program, const std::vector<InstructionFacts>& facts) const;

 private:
  std::map<std::tuple<InstructionIndex, InstructionIndex, Race::Excuse>, std::size_t> known_;
  std::vector<Race> races_;
};

}  // namespace cdnasim::check
