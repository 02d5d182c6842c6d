// Pairs the instructions of two versions of a kernel.
#pragma once

#include <vector>

#include "sim/isa/program.h"

namespace cdnasim {

enum class LineChange : std::uint8_t { Same, Edited, Moved, Removed, Added };

/// "same", "edited", "moved", "removed" or "added".
std::string_view name_of(LineChange change);

/// An instruction of A and its counterpart in B.
struct LineMatch {
  InstructionIndex a = kNoInstruction;  ///< Absent if added.
  InstructionIndex b = kNoInstruction;  ///< Absent if removed.
  LineChange change = LineChange::Same;
};

/// Every instruction of both programs once: in A's order, then those that B adds.
std::vector<LineMatch> match_lines(const Program& a, const Program& b);

}  // namespace cdnasim
