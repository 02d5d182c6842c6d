// A result by line of assembly and of source.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sim/result/result.h"
#include "ui/gui/logic/activity.h"

namespace cdnasim::gui {

struct SourceLine {
  std::string_view text;
  InstructionIndex hottest = kNoInstruction;  ///< Of the instructions that it gave.
  std::int64_t executions = 0;                ///< Of the one that ran most often.
  Cycle cycles = 0, conflict_cycles = 0;
  Mix mix{};
};

struct SourceProfile {
  std::vector<SourceLine> lines;  ///< Empty if the file was not found.
  Cycle cycles = 0, hottest_line_cycles = 0;
};

struct CodeProfile {
  CodeProfile(const Result& result, std::span<const TimingClass> timing);

  std::vector<InstructionIndex> hottest;    ///< Those that ran, by cycles.
  std::vector<InstructionIndex> conflicts;  ///< Those that lose LDS cycles, worst first.
  Cycle cycles = 0;
  Mix mix{};
  std::vector<int> loop_depths;        ///< For each of Result::loops, how many others enclose it.
  std::vector<SourceProfile> sources;  ///< For each of Program::source_files.
  int main_source = -1;                ///< The user's own file if it has code, else the hottest; -1 if none was found.
};

/// The next instruction after `from`, wrapping round, whose text holds `query` in any letter case; or kNoInstruction.
InstructionIndex find_instruction(const Program& program, std::string_view query, InstructionIndex from, int direction);

/// The waits that `instruction` is an end of, costliest first.
std::vector<WaitEdge> waits_of(const Result& result, InstructionIndex instruction);

}  // namespace cdnasim::gui
