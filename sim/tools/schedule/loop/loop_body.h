// The instructions of a kernel's loop, and what each must follow or wait for.
//
// LDS operations keep their order, and so do vector memory operations. What a wait guarantees can then be stated as
// "the first N have completed", which holds wherever the wait stands, and every wait outside the loop stays right.
#pragma once

#include <array>
#include <limits>
#include <vector>

#include "sim/analysis/hazards/instruction_facts.h"
#include "sim/result/result.h"

namespace cdnasim::reorder {

/// Arrays of two are indexed by the counter.
inline constexpr int kLdsCounter = 0;
inline constexpr int kMemoryCounter = 1;

/// How many operations of each counter are complete, from the start of a stretch. Earlier ones count from 0 down.
struct Complete {
  static constexpr int kNothing = std::numeric_limits<int>::min() / 2;

  std::array<int, 2> counts{kNothing, kNothing};
  std::array<bool, 2> drained{};  ///< Scalar and flat loads return in any order, so only a count of 0 covers them.

  void include(const Complete& other);
};

/// Where a branch leads, or the jump that an s_getpc_b64 and an added constant prepare. Otherwise kNoInstruction.
InstructionIndex jump_target(const Program& program, InstructionIndex index);

/// The nodes of a loop in the order in which they are to run.
using Order = std::vector<int>;

/// Any instruction but a wait or an s_nop, since those are placed afresh.
struct Node {
  InstructionIndex instruction = 0;
  int counter = -1;         ///< The one that counts it, if any.
  Complete needs;           ///< Before it issues.
  std::vector<int> before;  ///< The nodes of its stretch that it must follow.
  int stretch = 0;
};

/// Straight-line code between labels and instructions that nothing may pass. Such an instruction is a stretch by
/// itself.
struct Stretch {
  InstructionIndex first = 0, end = 0;
  int first_node = 0, end_node = 0;
  Complete at_end;  ///< What its own waits guaranteed.
  bool fixed = false;
};

class LoopBody {
 public:
  /// Throws InputError if the loop cannot be reordered. `program` must outlive it.
  LoopBody(const Program& program, const Loop& loop);

  const Program& program() const { return program_; }
  const check::InstructionFacts& facts(InstructionIndex index) const { return facts_[index]; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Stretch>& stretches() const { return stretches_; }
  InstructionIndex first() const { return stretches_.front().first; }
  InstructionIndex end() const { return stretches_.back().end; }
  bool holds(InstructionIndex index) const { return index >= first() && index < end(); }

  Order own_order() const;

  /// Moves the node at position `from` towards `to` within its stretch, and pushes along those that it may not pass.
  void move(Order& order, int from, int to) const;

 private:
  void find_stretches(const Loop& loop);
  void add_nodes(Stretch& stretch);
  void add_dependences(const Stretch& stretch);
  Complete memory_needs(const check::InstructionFacts& facts, const Complete& given) const;

  const Program& program_;
  std::vector<check::InstructionFacts> facts_;
  std::vector<Node> nodes_;
  std::vector<Stretch> stretches_;
  std::array<RegisterSet, 2> loaded_;  ///< What each counter's operations write, anywhere in the program.
  std::array<RegisterSet, 2> loaded_out_of_order_;
  bool fills_lds_ = false;  ///< The program loads from memory into LDS.
  bool stores_ = false;     ///< The loop writes memory.
};

}  // namespace cdnasim::reorder
