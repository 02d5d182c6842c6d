// Finds LDS races in one workgroup, byte by byte.
//
// Barriers pair up by count. An access is ordered before another wave's only if a wait completed it before a barrier
// that the other wave has since passed. Within a wave, LDS instructions keep their order, but loads into LDS do not
// keep it with them.
#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <span>
#include <vector>

#include "sim/exec/registers/wave_state.h"
#include "sim/isa/wave_source.h"
#include "sim/tools/check/race_log.h"

namespace cdnasim::check {

/// Two waves store to the same bytes, which is harmless if they store the same: start again, computing values.
struct ValuesNeeded : std::exception {};

class LdsShadow {
 public:
  LdsShadow(const std::vector<InstructionFacts>& facts, std::span<WaveHistory> waves, int bytes, bool has_values);

  /// Operation `number` of `wave`, which has just been issued. `data_known` is about the registers that it stores.
  void access(int wave, std::uint32_t number, const Effects& effects, const WaveState& state, bool data_known);

  /// Call at the workgroup's end, when it is known which reads were used.
  void report(std::uint64_t workgroup, RaceLog& log);

 private:
  /// A wave and one of its operations; 0 for none.
  using AccessId = std::uint32_t;

  struct Clash {
    AccessId earlier = 0, later = 0;
    bool same_value = true;
    std::uint32_t low_byte = ~0U, high_byte = 0, bytes = 0;
    Moment deadline;  ///< Of the earlier access, in its wave.
  };

  Operation& operation(AccessId id);
  LdsRole role(AccessId id);
  void read(std::uint32_t first, std::uint32_t end);
  void write(std::uint32_t byte, std::uint16_t value);
  bool races_with(AccessId earlier);
  bool find_clash(AccessId earlier);
  void note(AccessId earlier, std::uint32_t byte, bool same_value);
  Race race_of(const Clash& clash);
  Race::Excuse excuse_for(const Clash& clash);

  const std::vector<InstructionFacts>& facts_;
  std::span<WaveHistory> waves_;
  std::uint32_t bytes_;
  bool has_values_;
  std::vector<AccessId> last_write_;   ///< By byte.
  std::vector<std::uint16_t> values_;  ///< By byte: what was stored, or a mark of where it was loaded from.
  std::vector<AccessId> last_read_;    ///< By byte, then wave.

  AccessId current_ = 0;
  std::vector<AccessId> ordered_;  ///< Recent earlier accesses that the current one does not race with.
  std::vector<Clash> open_;        ///< Of the current access.
  std::map<std::pair<InstructionIndex, InstructionIndex>, std::vector<Clash>> clashes_;
};

}  // namespace cdnasim::check
