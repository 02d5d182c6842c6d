// A kernel's assembly as the user edits it. Lines count from 1.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/isa/program.h"
#include "sim/result/finding.h"

namespace cdnasim::gui {

class Listing {
 public:
  struct Line {
    std::string text;
    InstructionIndex origin = kNoInstruction;  ///< The first instruction that it gave, or that of the line it follows.
  };

  explicit Listing(std::shared_ptr<const Program> original);

  /// One that was saved, of the program that had this checksum.
  Listing(std::vector<Line> lines, std::uint32_t checksum) : lines_(std::move(lines)), checksum_(checksum) {}

  /// Null for one that was saved.
  const Program* original() const { return original_.get(); }
  const std::vector<Line>& lines() const { return lines_; }
  std::uint32_t checksum() const { return checksum_; }
  bool began_as(const Program& program) const;

  std::string text() const;
  std::string_view line(int number) const;
  bool has_line(int number) const { return number >= 1 && number <= std::ssize(lines_); }

  /// The nearest line before (-1) or after (1) that holds an instruction, or 0.
  int neighbour(int number, int direction) const;

  void replace(int number, std::string_view text);
  void insert_after(int number, std::string_view text);
  void erase(int number);

  /// Afterwards the line has the number `to`.
  void move(int from, int to);

  /// Takes a text that has these lines in another order, and a few more or fewer. Returns where line `number` now is.
  int rewrite(std::string_view text, int number);

  /// Carries out a fix at the line of its instruction, whose label stays in front. Returns the line to look at.
  int apply(int number, const CodeEdit& edit);

  /// Gives each instruction of `edited`, which was assembled from text(), the source line that it had in `original`,
  /// if that is still the program that was edited.
  void restore_sources(Program& edited, const Program& original) const;

 private:
  std::shared_ptr<const Program> original_;
  std::vector<Line> lines_;
  std::uint32_t checksum_ = 0;
};

/// False where a macro or a repeat makes several instructions of one line.
bool has_own_line(const Program& program, InstructionIndex index);

/// The first instruction at or after a line of the listing, or else the last.
InstructionIndex instruction_on_line(const Program& program, int line);

}  // namespace cdnasim::gui
