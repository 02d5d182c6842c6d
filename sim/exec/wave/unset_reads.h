// Reads of what nothing has set. The simulator gives them zeros, which would otherwise pass for the kernel's data.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/isa/program.h"
#include "sim/isa/register_use.h"

namespace cdnasim {

/// Something odd that did not stop the kernel, such as a read just past a buffer.
struct ExecutionWarning {
  std::string kind;
  InstructionIndex instruction = 0;
  std::string message;
};

inline constexpr const char* kUnsetVariable = "unset_variable";
inline constexpr const char* kUnsetRegister = "unset_register";

inline bool is_about_unset(std::string_view kind) { return kind == kUnsetVariable || kind == kUnsetRegister; }

/// What a launch has done with Program::unset_variables, by their positions there.
class UnsetVariableUse {
 public:
  /// `address` lies in the code object. What does not `read` writes or updates.
  void note(const Program& program, std::uint64_t address, bool read, InstructionIndex instruction);
  void merge(const UnsetVariableUse& other);

  /// One for each variable that was read, and that no wave wrote.
  std::vector<ExecutionWarning> warnings(const Program& program) const;

 private:
  void note_reader(std::size_t variable, InstructionIndex instruction);

  std::map<std::size_t, InstructionIndex> readers_;  ///< The first in the code.
  std::set<std::size_t> written_;
};

/// One warning for each place that first uses SGPRs which neither the descriptor, nor `given`, nor any instruction on
/// any path to it sets. None for a snippet, which has no descriptor.
std::vector<ExecutionWarning> unset_register_reads(const Program& program, const RegisterSet& given);

/// Lines to follow the message about a bad address, which may have come from such a read. Empty if there was none.
std::string unset_suspects(const Program& program, const UnsetVariableUse& variables);

}  // namespace cdnasim
