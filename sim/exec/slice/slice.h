// Which instructions compute something that can reach an address, a branch or EXEC.
#pragma once

#include <map>
#include <vector>

#include "sim/exec/slice/flow_graph.h"

namespace cdnasim {

struct Slice {
  /// For a memory instruction, whether its data is needed; its addresses always are.
  std::vector<bool> needed;

  /// The registers whose initial values may be read by what is needed.
  RegisterSet needed_at_entry;

  /// Comparisons to run on a finite stand-in, because only they would need the real value.
  std::map<InstructionIndex, Instruction> stand_ins;
};

/// With GPR indexing, the operands do not say which registers an instruction uses, so all of them are needed.
bool indexes_registers(const Program& program);

inline bool is_global_wave_sync(const Instruction& instruction) { return instruction.mnemonic.starts_with("ds_gws"); }

/// The branch stack and global wave sync steer a wave through state that no operand names, so everything is needed.
bool has_unfollowed_state(const Program& program);

/// The data of `stores` is needed too. `starts_full` says that every wave starts with all its lanes.
Slice find_slice(const FlowGraph& graph, bool starts_full, const std::vector<InstructionIndex>& stores);

}  // namespace cdnasim
