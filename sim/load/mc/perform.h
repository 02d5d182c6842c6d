// Each task as LLVM does it. Whatever they throw ends the process, and is reported with the name of the file.
#pragma once

#include "sim/load/isolation/messages.h"

namespace cdnasim::load {

Assembled perform(const AssemblyTask& task, const std::string& file);
DisassemblyTask::Reply perform(const DisassemblyTask& task, std::string_view code);
DebugLines perform(const DebugLinesTask& task, std::string_view elf);

/// Ends the process, and makes the loader throw InputError with this message.
[[noreturn]] void fail_task(std::string_view message);

/// How to find the line to blame for a crash or a limit. A signal handler calls it.
void blame_line_with(int (*current_line)());

}  // namespace cdnasim::load
