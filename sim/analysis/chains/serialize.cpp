#include "sim/analysis/chains/serialize.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "sim/analysis/chains/region.h"
#include "sim/analysis/hazards/missing_wait_states.h"
#include "sim/analysis/wording.h"
#include "sim/support/error.h"

namespace cdnasim {
namespace {

using check::InstructionFacts;
using Facts = std::vector<InstructionFacts>;

constexpr std::size_t kLongestRegion = 4096;
constexpr int kMostNopRounds = 500;

struct Span {
  InstructionIndex first = 0, end = 0;
};

[[noreturn]] void refuse(const Program& program, const std::string& cause) {
  throw InputError(program.file, 0, fmt::format("cannot serialize MFMA chains: {}", cause));
}

/// Nothing moves across these: they order waves, or their completion cannot be counted.
bool is_boundary(const InstructionFacts& facts) {
  constexpr std::array kKinds{TimingKind::Branch,       TimingKind::Barrier,    TimingKind::End,
                              TimingKind::Smem,         TimingKind::Sleep,      TimingKind::Message,
                              TimingKind::CacheControl, TimingKind::SetPriority};
  return std::ranges::count(kKinds, facts.timing.kind) > 0 || facts.timing.memory.flat || facts.use.writes[kModeBit];
}

/// The straight-line stretches inside loops, or of the whole text if it is a snippet with no loop.
std::vector<Span> regions_of(const Program& program, const Facts& facts) {
  std::vector<bool> looped(facts.size());
  std::set<InstructionIndex> labels;
  for (InstructionIndex index = 0; index < facts.size(); ++index) {
    const InstructionIndex target = program.instructions[index].branch_target;
    labels.insert(target);
    if (target <= index) std::fill(looped.begin() + target, looped.begin() + index, true);
  }
  if (!program.descriptor.present && std::ranges::count(looped, true) == 0) looped.flip();

  std::vector<Span> regions;
  for (InstructionIndex index = 0; index < facts.size(); ++index) {
    if (!looped[index] || is_boundary(facts[index])) continue;
    const bool continues = !regions.empty() && regions.back().end == index && !labels.contains(index) &&
                           index - regions.back().first < kLongestRegion;
    if (!continues) regions.push_back({index, index});
    ++regions.back().end;
  }
  return regions;
}

chains::LoadTargets load_targets(const Facts& facts) {
  chains::LoadTargets targets;
  for (const InstructionFacts& one : facts) {
    if (one.timing.unit == Unit::Lds) targets.lds |= one.use.writes;
    if (one.timing.unit == Unit::Vmem) targets.vector_memory |= one.use.writes;
    if (one.timing.unit == Unit::Smem || one.timing.memory.flat) targets.scalar_memory |= one.use.writes;
  }
  return targets;
}

/// Replaces the span, and moves the code after it to suit.
void splice(Program& program, Span span, const std::vector<Instruction>& code) {
  auto& instructions = program.instructions;
  const auto growth = static_cast<InstructionIndex>(code.size()) - (span.end - span.first);
  std::uint64_t address = instructions[span.first].address;
  instructions.insert(instructions.erase(instructions.begin() + span.first, instructions.begin() + span.end),
                      code.begin(), code.end());
  for (Instruction& instruction : std::span(instructions).subspan(span.first)) {
    if (instruction.mnemonic == "s_getpc_b64") refuse(program, "code after the loop depends on its own address");
    instruction.address = std::exchange(address, address + instruction.size);
  }
  for (Instruction& instruction : instructions) {
    if (instruction.branch_target != kNoInstruction && instruction.branch_target > span.first)
      instruction.branch_target += growth;
  }
  if (program.entry > span.first) program.entry += growth;
}

/// Adds s_nop until no hazard of the instructions on `lines` lacks wait states. Returns how many it took.
int add_wait_states(Program& program, const std::set<int>& lines) {
  for (int added = 0; added < kMostNopRounds; ++added) {
    const Facts facts = check::facts_of(program);
    const auto hazards =
        check::find_missing_wait_states(program, facts, std::vector(facts.size(), check::Exits{true, true}));
    const auto moved = [&](InstructionIndex index) { return lines.contains(program.instructions[index].line); };
    const auto hazard = std::ranges::find_if(hazards, [&](const Finding& finding) {
      return finding.severity == Severity::Error && std::ranges::any_of(finding.instructions, moved);
    });
    if (hazard == hazards.end()) return added;
    const InstructionIndex second = hazard->instructions[1];
    Instruction nop = parse_instruction("s_nop 0");
    nop.line = program.instructions[second].line;
    splice(program, {second, second}, {nop});
  }
  refuse(program, fmt::format("the new order needs more than {} wait states", kMostNopRounds));
}

}  // namespace

Program serialize_mfma_chains(Program program) {
  const Program original = program;
  const Facts facts = check::facts_of(original);
  const chains::LoadTargets targets = load_targets(facts);
  std::vector<Span> regions = regions_of(original, facts);
  std::ranges::reverse(regions);  // So that splicing one leaves the positions of the others.

  std::set<int> moved_lines;
  int chains_moved = 0;
  std::string obstacle;
  std::string reason = "no loop has two chains of dependent MFMAs between the same branches and barriers";
  for (const Span span : regions) {
    const chains::Region region = std::span(facts).subspan(span.first, span.end - span.first);
    const chains::Reordering reordering = chains::serial_order(region);
    if (reordering.chains < 2) continue;
    reason = "they already run one after another";
    if (reordering.blocker >= 0) {
      obstacle = fmt::format(
          "{} must stay before {}, as both use {}", check::mention(original, span.first + reordering.blocker),
          check::mention(original, span.first + reordering.blocked), register_names(reordering.registers));
    }
    if (!reordering.moved) continue;
    splice(program, span, chains::with_waits(region, reordering.order, targets));
    chains_moved += reordering.chains;
    for (const InstructionFacts& one : region) moved_lines.insert(one.instruction->line);
  }
  if (chains_moved == 0) refuse(original, obstacle.empty() ? reason : obstacle);

  const int nops = add_wait_states(program, moved_lines);
  program.assumptions.push_back(fmt::format("What if: {} were reordered, with new waits{}.{}",
                                            counted(chains_moved, "MFMA chain"),
                                            nops > 0 ? " and " + counted(nops, "wait state") : "",
                                            obstacle.empty() ? "" : " Some still overlap: " + obstacle + "."));
  return program;
}

}  // namespace cdnasim
