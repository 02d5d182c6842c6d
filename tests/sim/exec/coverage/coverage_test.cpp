#include <algorithm>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "sim/exec/executor.h"
#include "sim/support/files.h"
#include "sim/support/text.h"
#include "tests/sim/exec/coverage/llvm_opcodes.h"

namespace cdnasim::testing {
namespace {

using Names = std::set<std::string>;

/// The first column of the table in the manual, so that the two cannot drift apart.
Names documented_as_unsupported() {
  const std::string page = read_text("docs/reference/instructions.md", kMiB);
  const std::string table = page.substr(page.find("| instructions | why |"));
  Names names;
  for (const std::string_view row : split(table, '\n')) {
    if (row.empty()) break;
    const std::vector<std::string_view> parts = split(split(row, '|').at(1), '`');
    for (std::size_t i = 1; i < parts.size(); i += 2) names.emplace(parts[i]);
  }
  return names;
}

std::string joined(const Names& names) { return fmt::format("{}", fmt::join(names, "\n")); }

/// Where LLVM's tables say more than the ISA guide does.
RegisterSet overstated_by_llvm(const Instruction& instruction) {
  const std::string& name = instruction.mnemonic;
  RegisterSet registers = RegisterSet().set(kModeBit);
  if (name.starts_with("ds_")) registers.set(kM0);  // Generations before gfx9 clamped addresses by it.
  if (name.starts_with("s_sendmsg")) registers.set(kExec).set(kExec + 1);
  if (name == "s_setvskip") registers.set(kSccBit);
  if (instruction.form == Instruction::Form::Sdwa && contains(name, "_class_")) registers.set(kVcc).set(kVcc + 1);
  return registers;
}

}  // namespace

TEST_CASE("every instruction that LLVM assembles is supported or listed") {
  Names unsupported;
  for (const Target target : {Target::Gfx942, Target::Gfx950}) {
    const OpcodeSurvey& survey = llvm_opcodes(target);
    CHECK(survey.examples.size() > 3000);
    // A gfx90a opcode, whose name is here another one's alias.
    CHECK(joined(survey.without_example) == "v_mfma_f32_32x32x4bf16");

    Program program{.target = target};
    for (const OpcodeExample& example : survey.examples) {
      // The disassembler calls this v_mul_lo_u32.
      if (example.instruction.mnemonic != "v_mul_lo_i32") program.instructions.push_back(example.instruction);
    }
    for (const std::string& mnemonic : unsupported_mnemonics(program)) unsupported.insert(mnemonic);
  }
  CHECK(joined(unsupported) == joined(documented_as_unsupported()));
}

TEST_CASE("register_use has every register that LLVM's tables have, and writes no other") {
  Names wrong;
  for (const Target target : {Target::Gfx942, Target::Gfx950}) {
    for (const auto& [instruction, reads, writes, opcode, mir] : llvm_opcodes(target).examples) {
      const RegisterUse use = register_use(instruction);
      RegisterSet differences = reads & ~use.reads;
      // A compare-and-swap returns half of its operand, and an indexed move may write any SGPR.
      if (!contains(instruction.mnemonic, "cmpswap")) differences |= writes & ~use.writes;
      if (!instruction.mnemonic.starts_with("s_movreld")) differences |= use.writes & ~writes;
      differences &= ~overstated_by_llvm(instruction);
      if (differences.any()) wrong.insert(instruction.text + ": " + register_names(differences));
    }
  }
  CHECK(joined(wrong) == "");
}

}  // namespace cdnasim::testing
