// The races that were found, one for each pair of instructions and way of racing.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "sim/analysis/hazards/instruction_facts.h"
#include "sim/tools/check/order/wave_history.h"

namespace cdnasim::check {

/// The first thing that is missing between two accesses to global memory.
enum class Gap : std::uint8_t {
  None,
  Order,          ///< No barrier or flag lies between them.
  Wait,           ///< The flag can overtake the access.
  WriteBack,      ///< The store can stay in its XCD's L2.
  WriteBackWait,  ///< The flag can overtake buffer_wbl2.
  Invalidate,     ///< The load can hit an old line in its L1.
  ScalarInvalidate,
};

struct Race {
  enum class Kind : std::uint8_t { RegisterRead, RegisterOverwritten, Lds, Global };

  /// Why it may do no harm, which makes it a warning.
  enum class Excuse : std::uint8_t {
    None,
    CounterFull,
    ResultUnused,
    SameValue,
    SameInPart,
    OneUpdate,
    NotCompared,
    MayBeAtomic,
    SameXcd,
    Acquired
  };

  /// Of two stores. They are Unknown in a pass that computes no values.
  enum class Values : std::uint8_t { NotStores, Unknown, Same, Different, DifferentIfRandom };

  /// Colliding lanes store what they computed from those bytes: the last lanes at one address, or any at several.
  enum class Update : std::uint8_t { None, OneAddress, Scattered };

  struct Party {
    InstructionIndex instruction = 0;
    int wave = 0;
    std::uint64_t workgroup = 0;
    bool steers = false;       ///< It reads a value that can reach an address or a branch.
    std::uint32_t offset = 0;  ///< Instructions since the wave's last barrier.
  };

  Kind kind = Kind::RegisterRead;
  Excuse excuse = Excuse::None;
  Values values = Values::NotStores;
  Update update = Update::None;
  Gap gap = Gap::None;
  bool between_lanes = false;  ///< Of one store, which is both parties.
  bool initialises = false;    ///< One party is the first write to the bytes.
  Party first, second;
  RegisterSet registers;
  std::uint64_t low_byte = 0, high_byte = 0, bytes = 0;  ///< `bytes` of those from low to high.
  std::string buffer;                                    ///< In which they count.
  InstructionIndex deadline = kNoInstruction;            ///< Where `first` had to be complete.
  Remedy remedy;
  std::optional<std::array<std::uint64_t, 2>> last_workgroups;  ///< From a log: the last two to race like this.

  /// The same whichever party ran first.
  auto pair() const {
    return std::tuple(kind, between_lanes, std::min(first.instruction, second.instruction),
                      std::max(first.instruction, second.instruction));
  }
};

/// So many younger operations follow that the counter cannot hold them all: the wave stalls until this one is done.
bool overflows_counter(const Operation& operation, const Moment& deadline);

class RaceLog {
 public:
  void add(const Race& race);
  const std::vector<Race>& races() const { return races_; }

 private:
  using Key = std::tuple<InstructionIndex, InstructionIndex, Race::Kind, Race::Excuse, Race::Values, Race::Update, Gap,
                         bool, bool>;

  std::map<Key, std::size_t> known_;
  std::vector<Race> races_;
};

}  // namespace cdnasim::check
