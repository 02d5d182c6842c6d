// LLVM trusts its input: it can abort, crash or expand a macro without end. These tasks run in the program
// cdnasim-llvm, where they have limits, and throw InputError if they fail. A mere fork could wait for ever on another
// thread's lock.
#pragma once

#include <memory>
#include <span>

#include "sim/load/isolation/messages.h"
#include "sim/load/object/code_object.h"

namespace cdnasim::load {

/// While the result is held, one process serves all the tasks of this thread.
[[nodiscard]] std::shared_ptr<void> hold_llvm_process();

/// `symbols` are defined beforehand. An error names `file` and the line.
Assembled assemble(const AssemblyText& input, const std::string& file, Target target,
                   const std::map<std::string, std::int64_t>& symbols);

/// The instructions that start in the first 64 KiB of `code`.
DisassemblyTask::Reply disassemble(std::string_view code, const std::string& file, Target target);

/// Of inlined code, the location is the innermost frame that is in the user's own files.
DebugLines read_debug_lines(const CodeObject& object, std::span<const Instruction> instructions);

}  // namespace cdnasim::load
