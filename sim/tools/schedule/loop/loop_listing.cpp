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

/// Alignment may pad the code after the loop differently.
bool is_padding(const Instruction& instruction) {
  return instruction.mnemonic == "s_nop" || instruction.mnemonic == "s_code_end";
}

InstructionIndex past_padding(const Program& program, InstructionIndex index) {
  while (index < program.instructions.size() && is_padding(program.instructions[index])) ++index;
  return index;
}

/// Where the old program's instructions stand in `made`. For the loop, only where each stretch starts is known.
using Places = std::map<InstructionIndex, InstructionIndex>;

/// Nothing unless `made` is the old program with the slots in place of its loop.
std::optional<Places> places_in(const Program& made, const LoopBody& body, const std::vector<Slot>& slots) {
  const Program& old = body.program();
  Places places;
  InstructionIndex at = 0;
  const auto next_is = [&](std::string Instruction::* member, const std::string& expected) {
    return at < made.instructions.size() && made.instructions[at].*member == expected;
  };
  for (; at < body.first(); ++at) {
    if (!next_is(&Instruction::mnemonic, old.instructions[at].mnemonic)) return std::nullopt;
    places[at] = at;
  }
  for (int stretch = 0; const Slot& slot : slots) {
    for (; stretch <= slot.stretch; ++stretch) places[body.stretches()[stretch].first] = at;
    const std::vector<std::string> texts = slot_text(old, slot);
    for (const std::string& text : texts) {
      const bool branches = &text == &texts.back() && slot.instruction != kNoInstruction &&
                            old.instructions[slot.instruction].branch_target != kNoInstruction;
      if (branches ? !next_is(&Instruction::mnemonic, old.instructions[slot.instruction].mnemonic)
                   : !next_is(&Instruction::text, text))
        return std::nullopt;
      ++at;
    }
  }
  for (InstructionIndex index = body.end(); index < old.instructions.size(); ++index) {
    places[index] = at;
    if (is_padding(old.instructions[index])) continue;
    at = past_padding(made, at);
    if (!next_is(&Instruction::mnemonic, old.instructions[index].mnemonic)) return std::nullopt;
    ++at;
  }
  return past_padding(made, at) == made.instructions.size() ? std::optional(places) : std::nullopt;
}

/// Throws unless every jump leads where it did. One that is written as a number does not follow the loop's new size.
void require_same_jumps(const Program& old, const Program& made, const Places& places) {
  for (const auto& [index, place] : places) {
    const InstructionIndex target = jump_target(old, index);
    if (target == kNoInstruction) continue;
    InstructionIndex jump = place;  // New waits may come first.
    while (made.instructions[jump].mnemonic != old.instructions[index].mnemonic) ++jump;
    if (past_padding(made, jump_target(made, jump)) == past_padding(made, places.at(target))) continue;
    throw InputError(old.file, old.listing_is_input ? old.instructions[index].line : 0,
                     fmt::format("the loop cannot be rewritten, because {} jumps a fixed number of bytes across it. "
                                 "Give assembly that names a label there",
                                 check::mention(old, index)));
  }
}

}  // namespace

Program program_with(const LoopBody& body, const std::vector<Slot>& slots, const Defines& defines) {
  const Program& old = body.program();
  const LoadOptions options{old.target, old.symbol, old.listing_is_input ? defines : Defines{}};
  std::string cause = "its instructions share their lines with labels or with other code, as in a macro";
  for (const bool verbatim : {true, false}) {
    Program made;
    try {
      made = load_assembly(listing_with(body, slots, verbatim), old.file, options);
    } catch (const InputError& error) {
      if (!verbatim) cause += fmt::format(" ({})", error.what());
      continue;
    }
    if (const std::optional<Places> places = places_in(made, body, slots)) {
      require_same_jumps(old, made, *places);
      return made;
    }
  }
  throw InputError(old.file, old.instructions[body.first()].line,
                   fmt::format("the loop cannot be rewritten: {}. Give the assembled code object instead", cause));
}

}  // namespace cdnasim::reorder
