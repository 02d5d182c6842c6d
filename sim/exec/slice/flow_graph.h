// A program's basic blocks, and where each can lead.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/isa/program.h"
#include "sim/isa/register_use.h"

namespace cdnasim {

enum class Flow : std::uint8_t { Next, Branch, Jump, Call, ComputedJump, ComputedCall, End };
Flow flow_of(const Instruction& instruction);
inline bool is_call(Flow flow) { return flow == Flow::Call || flow == Flow::ComputedCall; }

class FlowGraph {
 public:
  struct Block {
    InstructionIndex first = 0;
    InstructionIndex last = 0;
    std::vector<int> successors;
    bool jumps_anywhere = false;  ///< It ends in a computed jump, which may lead to any of the jump targets.
  };

  explicit FlowGraph(const Program& program);

  const Program& program() const { return *program_; }
  const RegisterUse& use(InstructionIndex index) const { return uses_[index]; }
  const std::vector<Block>& blocks() const { return blocks_; }
  int block_of(InstructionIndex index) const { return block_of_[index]; }

  const std::vector<InstructionIndex>& jump_targets() const { return jump_targets_; }

  /// The instructions that can run next; none after a computed jump whose target is not a constant.
  std::vector<InstructionIndex> successors(InstructionIndex index) const;

  /// Whether the graph has the edge that a computed jump has just taken.
  bool may_jump(InstructionIndex from, InstructionIndex to) const;

 private:
  void find_computed_targets();
  void follow_address(InstructionIndex getpc);

  const Program* program_;
  std::vector<RegisterUse> uses_;
  std::map<InstructionIndex, InstructionIndex> resolved_;  ///< Computed jumps whose target is a constant.
  std::vector<InstructionIndex> jump_targets_;             ///< Where the others may go, in order.
  std::vector<Block> blocks_;
  std::vector<int> block_of_;
};

}  // namespace cdnasim
