// Puts a reordered loop back into the text that it came from.
#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "sim/load/load.h"
#include "sim/support/error.h"
#include "sim/support/text.h"
#include "sim/tools/schedule/loop/loop_code.h"

namespace cdnasim::reorder {
namespace {

/// With `verbatim`, an instruction that has a line to itself keeps that line's names and comment.
std::string listing_with(const LoopBody& body, const std::vector<Slot>& slots, bool verbatim) {
  const Program& program = body.program();
  const std::vector<std::string_view> lines = split(program.listing, '\n');
  std::map<int, int> sharers;
  for (const Instruction& instruction : program.instructions) ++sharers[instruction.line];
  const auto line_of = [&](InstructionIndex index) { return program.instructions[index].line; };

  std::map<int, std::string> replaced;
  for (const Stretch& stretch : body.stretches()) {
    for (InstructionIndex index = stretch.first; index < stretch.end; ++index) replaced[line_of(index)];
  }
  // The new instructions take the old ones' lines in turn, so that the comments between those stay spread among them.
  InstructionIndex place = 0;
  for (int stretch_number = -1; const Slot& slot : slots) {
    const Stretch& stretch = body.stretches()[slot.stretch];
    place = std::exchange(stretch_number, slot.stretch) != slot.stretch ? stretch.first
                                                                        : std::min(place + 1, stretch.end - 1);
    std::vector<std::string> texts = slot_text(program, slot);
    const std::string_view old = lines.at(line_of(place) - 1);
    for (std::string& text : texts) text.insert(0, old.substr(0, old.find_first_not_of(" \t")));
    if (slot.instruction != kNoInstruction && (verbatim || stretch.fixed) && sharers[line_of(slot.instruction)] == 1)
      texts.back() = lines.at(line_of(slot.instruction) - 1);
    replaced[line_of(place)] += joined(texts, "\n") + "\n";
  }
  std::string listing;
  for (int number = 0; const std::string_view line : lines) {
    const auto replacement = replaced.find(++number);
    listing += replacement != replaced.end() ? replacement->second : std::string(line) + "\n";
  }
  listing.pop_back();
  return listing;
}

/// Whether `made` is the old program with the slots in place of its loop, and with every branch to the same place.
bool is_faithful(const LoopBody& body, const std::vector<Slot>& slots, const Program& made) {
  const Program& old = body.program();
  std::vector<std::pair<std::string, InstructionIndex>> expected;
  std::map<InstructionIndex, InstructionIndex> moved_to;
  const auto keep = [&](InstructionIndex first, std::size_t end) {
    for (InstructionIndex index = first; index < end; ++index) {
      moved_to[index] = static_cast<InstructionIndex>(expected.size());
      expected.emplace_back(old.instructions[index].mnemonic, old.instructions[index].branch_target);
    }
  };
  keep(0, body.first());
  for (int stretch = 0; const Slot& slot : slots) {
    for (; stretch <= slot.stretch; ++stretch)
      moved_to[body.stretches()[stretch].first] = static_cast<InstructionIndex>(expected.size());
    for (const std::string& text : slot_text(old, slot)) expected.emplace_back(text, kNoInstruction);
    if (slot.instruction != kNoInstruction) expected.back().second = old.instructions[slot.instruction].branch_target;
  }
  const std::size_t loop_end = expected.size();
  keep(body.end(), old.instructions.size());

  // Alignment may pad the code after the loop differently.
  const std::size_t sure = std::min(loop_end + 1, expected.size());
  if (made.instructions.size() < sure) return false;
  for (std::size_t index = 0; index < loop_end; ++index) {
    const Instruction& instruction = made.instructions[index];
    const auto& [text, target] = expected[index];
    if (target == kNoInstruction && text != (index < body.first() ? instruction.mnemonic : instruction.text))
      return false;
    if (target < body.end() && moved_to.at(target) != instruction.branch_target) return false;
  }
  const auto real = [](const Instruction& instruction) {
    return instruction.mnemonic != "s_nop" && instruction.mnemonic != "s_code_end";
  };
  return std::count_if(made.instructions.begin() + static_cast<std::ptrdiff_t>(loop_end), made.instructions.end(),
                       real) == std::count_if(old.instructions.begin() + body.end(), old.instructions.end(), real);
}

}  // namespace

Program program_with(const LoopBody& body, const std::vector<Slot>& slots) {
  const Program& old = body.program();
  std::string cause = "its instructions share their lines with labels or with other code, as in a macro";
  for (const bool verbatim : {true, false}) {
    try {
      Program made =
          load_assembly(listing_with(body, slots, verbatim), old.file, {.target = old.target, .kernel = old.symbol});
      if (is_faithful(body, slots, made)) return made;
    } catch (const InputError& error) {
      if (!verbatim) cause += fmt::format(" ({})", error.what());
    }
  }
  throw InputError(old.file, old.instructions[body.first()].line,
                   fmt::format("the loop cannot be rewritten: {}. Give the assembled code object instead", cause));
}

}  // namespace cdnasim::reorder
