#include "sim/formats/thread_trace/listing.h"

#include <algorithm>
#include <array>

#include "sim/launch/kernel_name.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::thread_trace {
namespace {

/// Addresses count from each code object's start, so the objects are laid out this far apart.
constexpr std::uint64_t kCodeObjectSpacing = std::uint64_t{1} << 40;
constexpr std::uint64_t kLongestInstruction = 16;

bool is_relative_branch(const Instruction& instruction) {
  return (instruction.mnemonic == "s_branch" || instruction.mnemonic.starts_with("s_cbranch") ||
          instruction.mnemonic == "s_call_b64") &&
         !instruction.operands.empty() && instruction.operands.back().kind == Operand::Kind::Integer;
}

}  // namespace

Listing::Listing(const std::vector<CodeRow>& rows) {
  std::map<int, std::string_view> lines;
  std::map<std::uint64_t, std::uint64_t> bases;
  for (const CodeRow& row : rows) {
    if (!lines.emplace(row.line, row.text).second) continue;
    const std::uint64_t base = bases.emplace(row.code_object, bases.size() * kCodeObjectSpacing).first->second;
    if (row.text.starts_with(';')) {
      kernels_[row.line] = row;
    } else {
      add_instruction(row, base + row.address % kCodeObjectSpacing);
    }
  }
  for (int written = 0; const auto& [line, text] : lines) {
    if (line == 0) continue;
    program_.listing.append(line - written - 1, '\n').append(text).push_back('\n');
    written = line;
  }
  index_of_line_.assign(lines.empty() ? 0 : lines.rbegin()->first + 1, kNoInstruction);
  link_instructions();
}

void Listing::add_instruction(const CodeRow& row, std::uint64_t address) {
  try {
    program_.instructions.push_back(parse_instruction(row.text));
  } catch (const InputError&) {
    return;  // Data after a kernel's end disassembles to anything.
  }
  Instruction& instruction = program_.instructions.back();
  instruction.address = address;
  instruction.line = row.line;
  instruction.source = locate(row.source);
}

SourceLocation Listing::locate(std::string_view source) {
  source = trim(source.substr(0, source.find(" -> ")));  // Inlined callers follow.
  const std::size_t colon = source.rfind(':');
  const auto line = colon == std::string_view::npos ? std::nullopt : parse_integer(source.substr(colon + 1));
  if (!line) return {};
  auto& files = program_.source_files;
  const auto file = std::ranges::find(files, source.substr(0, colon), &SourceFile::path) - files.begin();
  if (file == std::ssize(files)) files.push_back({.path = std::string(source.substr(0, colon))});
  return {static_cast<int>(file), static_cast<int>(*line)};
}

/// Sizes follow from the next address, except before a gap, where only branches and s_endpgm stand.
void Listing::link_instructions() {
  auto& instructions = program_.instructions;
  std::ranges::sort(instructions, {}, &Instruction::address);
  for (InstructionIndex index = 0; index < instructions.size(); ++index) {
    Instruction& instruction = instructions[index];
    index_of_line_[instruction.line] = index;
    const std::uint64_t size =
        index + 1 < instructions.size() ? instructions[index + 1].address - instruction.address : 0;
    if (is_relative_branch(instruction)) {
      const auto dwords = static_cast<std::int16_t>(instruction.operands.back().integer);
      instruction.branch_target = program_.index_at(instruction.address + 4 + 4 * std::int64_t{dwords});
    } else if (size >= 4 && size <= kLongestInstruction) {
      instruction.size = static_cast<int>(size);
    }
  }
}

const Instruction* Listing::first_lacked_by(Target target) const {
  const auto found = std::ranges::find_if(program_.instructions, [&](const Instruction& instruction) {
    return !has_opcode(target, instruction.mnemonic + (instruction.has("lds") ? "_lds" : ""));
  });
  return found == program_.instructions.end() ? nullptr : &*found;
}

void Listing::set_entry(InstructionIndex entry) {
  program_.entry = entry;
  program_.name = "kernel";
  const auto after = kernels_.upper_bound(program_.instructions[entry].line);
  if (after == kernels_.begin()) return;
  const CodeRow& kernel = std::prev(after)->second;
  program_.symbol = trim(std::string_view(kernel.text).substr(1));
  program_.name = kernel.source.empty() ? program_.symbol : without_signature(kernel.source);
}

}  // namespace cdnasim::thread_trace
