#include "sim/isa/program.h"

#include <algorithm>

namespace cdnasim {
namespace {

std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

InstructionIndex Program::index_at(std::uint64_t address) const {
  const auto found = std::ranges::lower_bound(instructions, address, {}, &Instruction::address);
  if (found == instructions.end() || found->address != address) return kNoInstruction;
  return static_cast<InstructionIndex>(found - instructions.begin());
}

std::string Program::source_of(InstructionIndex index) const {
  if (index >= instructions.size()) return {};
  const SourceLocation& source = instructions[index].source;
  if (source.file < 0 || source.line <= 0 || static_cast<std::size_t>(source.file) >= source_files.size()) return {};
  return file_name(source_files[source.file].path) + ":" + std::to_string(source.line);
}

std::string Program::where(InstructionIndex index) const {
  if (index >= instructions.size()) return file;
  const std::string line = std::to_string(instructions[index].line);
  const std::string source = source_of(index);
  if (listing_is_input) return source.empty() ? file + ":" + line : source + " (" + file_name(file) + ":" + line + ")";
  return (source.empty() ? file : source) + " (listing line " + line + ")";
}

}  // namespace cdnasim
