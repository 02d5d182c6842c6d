// A kernel's assembly as the user edits it. Lines count from 1.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/isa/program.h"

namespace cdnasim::gui {

class Listing {
 public:
  explicit Listing(std::shared_ptr<const Program> original);

  const Program& original() const { return *original_; }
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

  /// Gives each instruction of `edited`, which was assembled from text(), the source line that it had at first.
  void restore_sources(Program& edited) const;

 private:
  struct Line {
    std::string text;
    InstructionIndex origin = kNoInstruction;  // The first instruction that it gave, or that of the line it follows.
  };

  std::shared_ptr<const Program> original_;
  std::vector<Line> lines_;
};

/// The first instruction at or after a line of the listing, or else the last.
InstructionIndex instruction_on_line(const Program& program, int line);

}  // namespace cdnasim::gui
