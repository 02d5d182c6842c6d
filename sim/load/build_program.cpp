// From one kernel of a code object to a Program.
#include <algorithm>

#include <fmt/format.h>

#include "sim/load/code_unit.h"
#include "sim/load/demangle.h"
#include "sim/load/kernel_code.h"
#include "sim/load/listing.h"
#include "sim/load/unset_variables.h"
#include "sim/support/error.h"
#include "sim/support/files.h"

namespace cdnasim::load {
namespace {

/// Firmware that preloads arguments skips this much code, which loads them where it does not.
constexpr std::uint64_t kPreloadPrologueBytes = 256;
constexpr std::size_t kSourceLimit = 16 * kMiB;

[[noreturn]] void refuse(const Program& program, InstructionIndex index, const std::string& cause) {
  const Instruction& instruction = program.instructions[index];
  if (program.listing_is_input) throw InputError(program.file, instruction.line, cause);
  throw InputError(program.file, 0, fmt::format("at {:#x}, {}: {}", instruction.address, instruction.text, cause));
}

void take_assembly_lines(const CodeObject& object, const Assembled& assembled, Program& program) {
  for (Instruction& instruction : program.instructions) {
    const int section = object.function_at(instruction.address)->section;
    const std::pair place(section, instruction.address - object.elf().sections[section].address);
    const auto after = std::ranges::upper_bound(
        assembled.statements, place, {},
        [](const Assembled::Statement& statement) { return std::pair(statement.section, statement.offset); });
    // Padding counts to the statement before it.
    const bool known = after != assembled.statements.begin();
    instruction.line = known ? std::prev(after)->line : 1;
    if (known) instruction.source = std::prev(after)->source;
  }
}

/// A paste with numeric branch offsets may branch to code that was left behind. That ends the wave.
void end_at_branches_out(Program& snippet) {
  std::vector<Instruction>& code = snippet.instructions;
  if (code.empty()) return;
  Instruction end = parse_instruction("s_endpgm");
  end.address = code.back().address + code.back().size;
  end.line = code.back().line;
  std::vector<int> lines;
  for (Instruction& instruction : code) {
    const auto target = branch_address(instruction);
    if (!target || (*target >= code.front().address && *target < end.address)) continue;
    instruction.branch_target = static_cast<InstructionIndex>(code.size());
    lines.push_back(instruction.line);
  }
  if (lines.empty()) return;
  code.push_back(std::move(end));
  snippet.assumptions.push_back(
      fmt::format("A branch out of the pasted code (line {}) ends the wave.", fmt::join(lines, ", ")));
}

void resolve_addresses(const Image& image, std::uint64_t start, Program& program) {
  for (InstructionIndex index = 0; index < program.instructions.size(); ++index) {
    Instruction& instruction = program.instructions[index];
    const auto undefined = image.undefined.lower_bound(instruction.address);
    if (undefined != image.undefined.end() && undefined->first < instruction.address + instruction.size) {
      refuse(program, index, fmt::format("undefined symbol '{}'", undefined->second));
    }
    if (const auto target = branch_address(instruction); target && instruction.branch_target == kNoInstruction) {
      instruction.branch_target = program.index_at(*target);
      if (instruction.branch_target == kNoInstruction) refuse(program, index, "this branch leads to no instruction");
    }
  }
  const bool preloads = program.descriptor.preload_dwords > 0;
  program.entry = program.index_at(start + (preloads ? kPreloadPrologueBytes : 0));
  if (program.entry != kNoInstruction) return;
  throw InputError(
      program.file, 0,
      preloads ? "a kernel that preloads arguments starts 256 bytes after its label, and no instruction is there"
               : "the kernel has no instructions");
}

/// A snippet gets the registers that it names. Without metadata, rounding could pass for a few AGPRs.
void count_registers(Program& program) {
  int vgprs = 0, agprs = 0, sgprs = 0;
  for (const Instruction& instruction : program.instructions) {
    for (const Operand& operand : instruction.operands) {
      const int end = operand.index + operand.count;
      if (operand.kind == Operand::Kind::Scalar && end <= kFlatScratch) sgprs = std::max(sgprs, end);
      if (operand.kind == Operand::Kind::Vector && end <= kFirstAgpr) vgprs = std::max(vgprs, end);
      if (operand.kind == Operand::Kind::Vector) agprs = std::max(agprs, end - kFirstAgpr);
    }
  }
  KernelDescriptor& descriptor = program.descriptor;
  if (descriptor.present) {
    if (agprs == 0 && descriptor.agprs <= 4 && !program.has_metadata) descriptor.agprs = 0;
    return;
  }
  descriptor.vgprs = std::max(vgprs, 1);
  descriptor.agprs = agprs;
  descriptor.sgprs = sgprs;
  descriptor.allocated_vgprs = round_up(round_up(descriptor.vgprs, 4) + agprs, 8);
}

/// A source that was built elsewhere often travels beside its code.
SourceFile read_source(const std::filesystem::path& path, const std::filesystem::path& input) {
  for (const auto& candidate : {path, input.parent_path() / path.filename()}) {
    try {
      return {path, read_text(candidate, kSourceLimit)};
    } catch (const InputError&) {
      continue;
    }
  }
  return {path, {}};
}

void attach_sources(const CodeUnit& unit, Program& program) {
  DebugLines lines;
  try {
    lines = read_debug_lines(*unit.object, program.instructions);
  } catch (const InputError&) {
    program.assumptions.emplace_back("The debug information is damaged, so source lines may be missing.");
  }
  if (lines.paths.empty() && unit.assembly) lines = {.paths = unit.assembly->assembled.source_paths};
  program.inline_stacks = std::move(lines.stacks);

  std::map<int, int> numbers;
  for (std::size_t i = 0; i < program.instructions.size(); ++i) {
    SourceLocation& source = program.instructions[i].source;
    if (!lines.locations.empty()) source = lines.locations[i];
    if (source.line <= 0 || static_cast<std::size_t>(source.file) >= lines.paths.size()) {
      source = {};
      continue;
    }
    const auto [number, added] = numbers.try_emplace(source.file, static_cast<int>(numbers.size()));
    if (added) program.source_files.push_back(read_source(lines.paths[source.file], program.file));
    source.file = number->second;
  }
}

}  // namespace

Program build_program(const CodeUnit& unit, const ObjectKernel& kernel, Detail detail) {
  const CodeObject& object = *unit.object;
  Program program{.name = plain_name(kernel.symbol, object.file()),
                  .symbol = kernel.symbol,
                  .file = object.file(),
                  .target = unit.target,
                  .instructions = decode_kernel(object, kernel.address, unit.target),
                  .descriptor = kernel.descriptor,
                  .has_metadata = kernel.has_metadata,
                  .arguments = kernel.arguments,
                  .image_base = object.base(),
                  .listing_is_input = unit.assembly != nullptr,
                  .assumptions = unit.assumptions};
  if (unit.assembly) take_assembly_lines(object, unit.assembly->assembled, program);
  if (unit.assembly && !kernel.descriptor.present) end_at_branches_out(program);
  resolve_addresses(object.image(), kernel.address, program);
  count_registers(program);
  if (detail == Detail::CodeOnly) return program;

  program.printf_formats = object.printf_formats();
  program.data_symbols = find_data_symbols(object);
  attach_sources(unit, program);
  if (unit.assembly) {
    program.listing = unit.assembly->text;
  } else {
    write_listing(object, kernel.address, program);
  }
  program.segments = object.image().segments;
  program.unset_variables = find_unset_variables(object, program.source_files);
  return program;
}

}  // namespace cdnasim::load
