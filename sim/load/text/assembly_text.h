// Assembly as people have it, made ready for LLVM's assembler.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cdnasim::load {

struct AssemblyText {
  std::string text;
  std::vector<int> lines;  ///< For each line of `text`, the line of the input that it stands for.

  std::string processor;  ///< What the input says that it is for; may be empty.
  int processor_line = 0;
  std::string features;  ///< "+xnack", "-xnack" or empty.
  bool has_descriptor = false;

  void add(std::string_view line, int input_line) {
    text.append(line).push_back('\n');
    lines.push_back(input_line);
  }
};

/// Without a byte-order mark, carriage returns or the no-break spaces of a web page.
std::string plain_text(std::string_view input);

/// Takes assembly or the output of llvm-objdump.
AssemblyText prepare_assembly(std::string_view input);

/// Whether a compiler or a disassembler made this label. A pasted loop may branch to one that was left behind.
inline bool is_generated_label(std::string_view name) {
  return name.starts_with(".LBB") || name.starts_with("BB") || name.starts_with("label_");
}

}  // namespace cdnasim::load
