// A loop's instructions in a new order, with the waits and wait states that this needs.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/run/run.h"
#include "sim/tools/schedule/loop/loop_body.h"

namespace cdnasim::reorder {

struct Arrangement {
  Order order;

  /// By counter: a wait also covers the operations that are this many instructions old, which saves later waits.
  std::array<int, 2> ages{24, 1 << 20};
};

/// One of the program's instructions, or else a new wait.
struct Slot {
  InstructionIndex instruction = kNoInstruction;
  std::array<int, 2> counts{kMaxLgkmcnt, kMaxVmcnt};
  int idle = 0;  ///< Wait states before it.
  int stretch = 0;
};

/// "s_nop 3" and the like, and last the instruction.
std::vector<std::string> slot_text(const Program& program, const Slot& slot);

class LoopWriter {
 public:
  explicit LoopWriter(const LoopBody& body);

  std::vector<Slot> slots_of(const Arrangement& arrangement) const;

  /// The loop as it was.
  std::vector<Slot> own_slots() const;

 private:
  class HazardWalk;

  void add_stretch(const Arrangement& arrangement, int number, std::vector<Slot>& slots) const;

  const LoopBody& body_;
  std::vector<InstructionIndex> entries_;  ///< Instructions outside the loop that run shortly before it.

  /// Pairs that were closer than the tables ask, and how close. Their author may know better, so that stays allowed.
  std::map<std::pair<InstructionIndex, InstructionIndex>, int> tolerated_;
};

/// The program's listing with the loop replaced, assembled. Throws InputError if the listing's lines do not allow that.
Program program_with(const LoopBody& body, const std::vector<Slot>& slots, const Defines& defines = {});

}  // namespace cdnasim::reorder
