// What a run has to tell the user besides its result.
#pragma once

#include <map>
#include <set>

#include "sim/exec/wave/unset_reads.h"

namespace cdnasim {

/// Each XCD keeps its own, so that threads share nothing.
struct Notes {
  std::map<InstructionIndex, ExecutionWarning> warnings;  ///< The first of each instruction.
  std::set<int> filled_arguments;                         ///< Buffers whose fill reached an address or a branch.
  std::set<InstructionIndex> guessed_branches;            ///< In a snippet, for want of their condition.
  std::set<InstructionIndex> guessed_masks;               ///< In a snippet: writes of unknown values to EXEC.
  UnsetVariableUse variables;

  /// Calls `message` only the first time.
  template <class Message>
  void warn(const char* kind, InstructionIndex instruction, const Message& message) {
    if (!warnings.contains(instruction)) warnings.emplace(instruction, ExecutionWarning{kind, instruction, message()});
  }

  void merge(const Notes& other) {
    warnings.insert(other.warnings.begin(), other.warnings.end());
    filled_arguments.insert(other.filled_arguments.begin(), other.filled_arguments.end());
    guessed_branches.insert(other.guessed_branches.begin(), other.guessed_branches.end());
    guessed_masks.insert(other.guessed_masks.begin(), other.guessed_masks.end());
    variables.merge(other.variables);
  }
};

}  // namespace cdnasim
