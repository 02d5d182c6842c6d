#pragma once

#include "sim/exec/slice/flow_graph.h"
#include "sim/exec/wave/wave.h"

namespace cdnasim {

/// Branches, calls, s_getpc_b64, s_setvskip, traps, halts and the end of the program; empty for anything else. With
/// `graph`, a computed jump that the graph does not foresee throws StoresNeeded, naming itself.
Operation bind_control(const Instruction& instruction, std::uint64_t image_base, const FlowGraph* graph);

/// Waits, barriers, priorities and messages, which only the engine acts on.
bool only_takes_time(const Instruction& instruction);

/// Takes a branch.
inline void jump(InstructionIndex target, Wave& wave, Effects& effects) {
  effects.branch_taken = true;
  wave.next = target;
}

}  // namespace cdnasim
