// Data-parallel primitives: the first source of an instruction comes from other lanes.
#pragma once

#include <array>

#include "model/machine/basics.h"
#include "sim/exec/alu/numbers.h"
#include "sim/isa/instruction.h"

namespace cdnasim::alu {

class Dpp {
 public:
  /// Throws Malformed if the instruction names no pattern.
  explicit Dpp(const Instruction& instruction);

  /// A lane whose source is out of range or inactive gets zero.
  Lanes gather(const Lanes& source, LaneMask active) const;

  LaneMask written_lanes(LaneMask active) const;

 private:
  LaneMask lanes_with_source(LaneMask active) const;

  std::array<U8, kLanes> source_lanes_{};
  LaneMask in_range_ = 0;
  LaneMask enabled_ = 0;  ///< By row_mask and bank_mask.
  bool writes_without_source_ = false;
};

}  // namespace cdnasim::alu
