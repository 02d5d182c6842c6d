#include "sim/load/text/assembly_text.h"

#include "sim/load/object/processor.h"
#include "sim/load/text/objdump_text.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

/// What follows `keyword` if the line starts with that word, and otherwise nothing.
std::string_view after(std::string_view keyword, std::string_view line) {
  const bool found = line.starts_with(keyword) && line.find_first_of(" \t") == keyword.size();
  return found ? trim(line.substr(keyword.size())) : std::string_view();
}

void note_target(std::string_view id, int line, AssemblyText& result) {
  if (id.empty() || !result.processor.empty()) return;
  result.processor = processor_in(id);
  result.processor_line = line;
  if (contains(id, "xnack")) result.features = contains(id, "xnack-") ? "-xnack" : "+xnack";
}

}  // namespace

std::string plain_text(std::string_view input) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  if (input.starts_with(kByteOrderMark)) input.remove_prefix(kByteOrderMark.size());
  std::string text;
  text.reserve(input.size());
  while (!input.empty()) {
    const bool space = input.starts_with(kNoBreakSpace);
    text += space ? ' ' : (input[0] == '\r' ? '\n' : input[0]);
    input.remove_prefix(space || input.starts_with("\r\n") ? 2 : 1);
  }
  return text;
}

AssemblyText prepare_assembly(std::string_view input) {
  const std::vector<std::string_view> lines = split(input, '\n');
  if (is_objdump_text(lines)) return from_objdump_text(lines);

  AssemblyText result;
  result.text.reserve(input.size() + 1);
  bool files_numbered = false;
  int number = 0;
  for (const std::string_view line : lines) {
    const std::string_view statement = trim(line);
    const std::string_view target = after(".amdgcn_target", statement);
    note_target(target, ++number, result);
    note_target(after("amdhsa.target:", statement), number, result);
    if (after(".target", statement).starts_with("sm_")) {
      result.processor = "NVIDIA";
      result.processor_line = number;
    }
    result.has_descriptor |= !after(".amdhsa_kernel", statement).empty();
    files_numbered |= after(".file", statement).find_first_of("0123456789") == 0;

    // LLVM wants the target spelt exactly as its own options would. A paste keeps .loc lines but not their .file.
    const bool dropped =
        !target.empty() || statement.starts_with("```") || (!files_numbered && !after(".loc", statement).empty());
    result.add(dropped ? "" : line, number);
  }
  return result;
}

}  // namespace cdnasim::load
