#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/isa/instruction.h"
#include "sim/load/object/code_object.h"

namespace cdnasim::load {

struct DebugLines {
  std::vector<std::string> paths;
  std::vector<SourceLocation> locations;  ///< One for each instruction, or none without debug information.
};

/// Of inlined code, the innermost frame that is in the user's own files. Throws InputError.
DebugLines read_debug_lines(const CodeObject& object, std::span<const Instruction> instructions);

}  // namespace cdnasim::load
