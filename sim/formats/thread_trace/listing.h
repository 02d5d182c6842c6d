// Turns the rows of code.json into a Program.
#pragma once

#include "sim/formats/thread_trace/trace_files.h"
#include "sim/isa/program.h"

namespace cdnasim::thread_trace {

class Listing {
 public:
  /// Rows that cannot be taken apart are left out; they are an error only if a wave ran them.
  explicit Listing(const std::vector<CodeRow>& rows);

  /// kNoInstruction if that line of code.json is none.
  InstructionIndex index_of(int line) const {
    return line >= 0 && static_cast<std::size_t>(line) < index_of_line_.size() ? index_of_line_[line] : kNoInstruction;
  }

  /// Null if the target has every instruction.
  const Instruction* first_lacked_by(Target target) const;

  /// Names the program after the kernel that holds `entry`.
  void set_entry(InstructionIndex entry);

  Program& program() { return program_; }
  const Program& program() const { return program_; }

 private:
  void add_instruction(const CodeRow& row, std::uint64_t address);
  SourceLocation locate(std::string_view source);
  void link_instructions();

  Program program_;
  std::vector<InstructionIndex> index_of_line_;
  std::map<int, CodeRow> kernels_;  ///< By line.
};

}  // namespace cdnasim::thread_trace
