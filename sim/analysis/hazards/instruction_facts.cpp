#include "sim/analysis/hazards/instruction_facts.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim::check {
namespace {

constexpr std::string_view kCrossingLanes[] = {"lane", "permute", "swizzle", "_tr_", "mfma"};
constexpr std::string_view kLdsWithoutAddress[] = {"permute", "swizzle", "ds_nop", "ds_gws", "append", "consume"};

std::vector<std::uint16_t> bits_of(const RegisterSet& registers) {
  std::vector<std::uint16_t> bits;
  for_each_register(registers, [&](int bit) { bits.push_back(bit); });
  return bits;
}

LdsRole lds_role(const Instruction& instruction, const TimingClass& timing) {
  const auto named = [&](std::string_view part) { return contains(instruction.mnemonic, part); };
  if (timing.kind == TimingKind::Lds) {
    if (std::ranges::any_of(kLdsWithoutAddress, named)) return LdsRole::None;
    if (named("ds_read")) return LdsRole::Read;
    return named("ds_write") ? LdsRole::Write : LdsRole::Atomic;
  }
  if (timing.kind != TimingKind::Vmem) return LdsRole::None;
  if (timing.memory.to_lds) return timing.memory.op == MemoryOp::Load ? LdsRole::Fill : LdsRole::None;
  if (!timing.memory.flat) return LdsRole::None;
  if (timing.memory.op == MemoryOp::Load) return LdsRole::Read;
  return timing.memory.op == MemoryOp::Store ? LdsRole::Write : LdsRole::Atomic;
}

InstructionFacts facts_of(const Instruction& instruction, Target target) {
  InstructionFacts facts{&instruction, timing_class(instruction, target), register_use(instruction)};
  const RegisterUse& use = facts.use;
  const RegisterSet reads = facts.is_memory() ? use.address | use.data : use.reads;
  facts.reads = bits_of(reads);
  facts.writes = bits_of(use.writes);
  facts.keeps_part = reads != use.reads;
  facts.lane_wise = instruction.form != Instruction::Form::Dpp && std::ranges::none_of(kCrossingLanes, [&](auto part) {
                      return contains(instruction.mnemonic, part);
                    });
  facts.lds_role = lds_role(instruction, facts.timing);
  return facts;
}

}  // namespace

std::vector<InstructionFacts> facts_of(const Program& program) {
  std::vector<InstructionFacts> facts;
  facts.reserve(program.instructions.size());
  for (const Instruction& instruction : program.instructions) facts.push_back(facts_of(instruction, program.target));
  return facts;
}

std::string line_of(const Program& program, InstructionIndex index) {
  const int line = program.instructions[index].line;
  const std::string source = program.source_of(index);
  return source.empty() ? fmt::format("line {}", line) : fmt::format("line {} ({})", line, source);
}

std::string mention(const Program& program, InstructionIndex index) {
  return fmt::format("{} at {}", program.instructions[index].mnemonic, line_of(program, index));
}

}  // namespace cdnasim::check
