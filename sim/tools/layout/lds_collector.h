// The distinct LDS accesses of a launch, and how often each is made.
#pragma once

#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "model/machine/machine.h"
#include "sim/isa/program.h"
#include "sim/isa/timing_class.h"
#include "sim/isa/wave_source.h"
#include "sim/tools/layout/lds_use.h"

namespace cdnasim {

/// Whether each lane of the instruction may have an address in LDS.
inline bool has_lds_lanes(const Instruction& instruction, const TimingClass& timing) {
  return timing.lds.addresses > 0 && (timing.unit == Unit::Lds || instruction.mnemonic.starts_with("flat_"));
}

inline bool reaches_banks(const TimingClass& timing, const Effects& effects) {
  return timing.unit == Unit::Lds || effects.flat_reached_lds;
}

/// What `effects` ask of the banks, with the lanes that are out of range made inactive and their addresses cleared.
LdsAccess access_in_range(const Effects& effects, const LdsOpcode& opcode);

class LdsCollector {
 public:
  /// `timing` has one for each instruction. All must outlive the collector.
  LdsCollector(const Machine& machine, const Program& program, const std::vector<TimingClass>& timing);

  /// For an instruction that has reached LDS. Calls for different XCDs may overlap. Throws InputError if its addresses
  /// are unknown.
  void add(int xcd, InstructionIndex index, const Effects& effects);

  struct Collected {
    std::vector<LdsUse> uses;            ///< A site is its instruction's index.
    std::int64_t permute_conflicts = 0;  ///< Which no layout changes.
    bool thinned = false;  ///< Some instruction had too many, so a fair sample stands for them, and loses as much.
  };
  Collected finish();

 private:
  struct alignas(64) Recent {
    std::unordered_map<std::uint64_t, LdsUse> uses;
  };

  /// One instruction's accesses that lose cycles, or those that lose none.
  struct Bin {
    std::map<std::uint64_t, LdsUse> kept;  ///< Those with the lowest hashes, whatever order they came in.
    double weight = 0;                     ///< Of all that came.
    bool thinned = false;
  };

  LdsUse use_of(InstructionIndex index, const Effects& effects) const;
  double lost_by(const LdsUse& use) const;
  void merge(Recent& recent);

  const Machine& machine_;
  const Program& program_;
  const std::vector<TimingClass>& timing_;
  std::size_t bin_capacity_;
  std::vector<Recent> recent_;  ///< By XCD, so that threads seldom meet.

  std::mutex mutex_;
  std::map<std::pair<int, bool>, Bin> bins_;
  std::int64_t permute_conflicts_ = 0;
};

}  // namespace cdnasim
