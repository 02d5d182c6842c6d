// What a run has to tell the user besides its result.
#pragma once

#include <map>
#include <set>

#include "sim/exec/wave/unset_reads.h"

namespace cdnasim {

/// Each XCD keeps its own, so that threads share nothing.
struct Notes {
  struct FirstWarning {
    std::uint64_t workgroup;
    ExecutionWarning warning;
  };

  std::map<InstructionIndex, FirstWarning> warnings;  ///< Of each instruction, in its lowest workgroup.
  std::set<int> filled_arguments;                     ///< Buffers whose fill reached an address or a branch.
  std::set<InstructionIndex> guessed_branches;        ///< In a snippet, for want of their condition.
  std::set<InstructionIndex> guessed_masks;           ///< In a snippet: writes of unknown values to EXEC.
  UnsetVariableUse variables;

  /// Calls `message` only if the warning is kept.
  template <class Message>
  void warn(const char* kind, InstructionIndex instruction, std::uint64_t workgroup, const Message& message) {
    const auto known = warnings.find(instruction);
    if (known == warnings.end() || workgroup < known->second.workgroup)
      warnings[instruction] = {workgroup, {kind, instruction, message()}};
  }

  void merge(const Notes& other) {
    for (const auto& [instruction, theirs] : other.warnings) {
      FirstWarning& ours = warnings.try_emplace(instruction, theirs).first->second;
      if (theirs.workgroup < ours.workgroup) ours = theirs;
    }
    filled_arguments.insert(other.filled_arguments.begin(), other.filled_arguments.end());
    guessed_branches.insert(other.guessed_branches.begin(), other.guessed_branches.end());
    guessed_masks.insert(other.guessed_masks.begin(), other.guessed_masks.end());
    variables.merge(other.variables);
  }
};

}  // namespace cdnasim
