// What one wave or workgroup does wrong by itself: it uses what nothing wrote, leaves its memory, or skips a barrier.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/result/finding.h"
#include "sim/tools/check/undefined/undefined_values.h"

namespace cdnasim::check {

struct Witness {
  InstructionIndex instruction = kNoInstruction;
  std::uint64_t workgroup = 0;
  int wave = 0;
};

/// An access outside its buffer, the LDS allocation or the lane's scratch.
struct Stray {
  enum class Space : std::uint8_t { Global, Lds, Scratch };

  Witness witness;
  Space space = Space::Global;
  int lane = 0;
  bool writes = false;
  bool faults = false;
  std::string place;  ///< "LDS byte 1024, but 1,024 bytes are allocated"
};

/// A barrier that a wave never reaches, because it ends first.
struct SkippedBarrier {
  Witness waiting;
  Witness ended;             ///< At the access that went around, or its last access or instruction.
  bool went_around = false;  ///< The others make that access after the barrier, and write its bytes.
};

struct DefectLog {
  struct Use {
    UndefinedUse use;
    Witness witness;
    std::uint64_t last_workgroup = 0;
  };

  std::map<std::pair<InstructionIndex, Origin::Source>, Use> uses;  ///< By their origin.
  UndefinedValues::UnwrittenReads unwritten;
  std::map<InstructionIndex, Stray> strays;
  std::map<InstructionIndex, SkippedBarrier> barriers;

  void add(const UndefinedUse& use, const Witness& witness);
  void add(const SkippedBarrier& barrier);

  /// Reads that are `racing` may have come too early, which the race explains.
  std::vector<Finding> findings(const Program& program, const std::set<InstructionIndex>& racing) const;
};

}  // namespace cdnasim::check
