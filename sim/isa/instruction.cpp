#include "sim/isa/instruction.h"

#include <algorithm>
#include <span>

#include "sim/isa/mnemonic.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

struct SpecialRegister {
  std::string_view name;
  int index;
  int count;
};

constexpr SpecialRegister kSpecialRegisters[] = {
    {"vcc", kVcc, 2},
    {"vcc_lo", kVcc, 1},
    {"vcc_hi", kVcc + 1, 1},
    {"exec", kExec, 2},
    {"exec_lo", kExec, 1},
    {"exec_hi", kExec + 1, 1},
    {"m0", kM0, 1},
    {"flat_scratch", kFlatScratch, 2},
    {"flat_scratch_lo", kFlatScratch, 1},
    {"flat_scratch_hi", kFlatScratch + 1, 1},
    {"xnack_mask", kXnackMask, 2},
    {"xnack_mask_lo", kXnackMask, 1},
    {"xnack_mask_hi", kXnackMask + 1, 1},
};

struct RegisterFile {
  std::string_view prefix;
  Operand::Kind kind;
  int first;
  int size;
};

constexpr RegisterFile kRegisterFiles[] = {
    {"v", Operand::Kind::Vector, 0, kFirstAgpr},
    {"s", Operand::Kind::Scalar, 0, kVcc},
    {"a", Operand::Kind::Vector, kFirstAgpr, kVectorRegisters - kFirstAgpr},
    {"ttmp", Operand::Kind::Scalar, kFirstTtmp, kM0 - kFirstTtmp},
};

constexpr std::pair<std::string_view, Instruction::Form> kSuffixes[] = {
    {"_e32", Instruction::Form::Plain},
    {"_e64", Instruction::Form::Vop3},
    {"_dpp", Instruction::Form::Dpp},
    {"_sdwa", Instruction::Form::Sdwa},
};

/// Modifiers that can follow the mnemonic directly, where an operand would otherwise be expected.
constexpr std::string_view kLeadingModifiers[] = {"vmcnt", "expcnt", "lgkmcnt",   "sc0",     "sc1",     "nt",
                                                  "gds",   "offset", "clamp",     "mul",     "div",     "quad_perm",
                                                  "row_",  "wave_",  "bank_mask", "dst_sel", "src0_sel"};

[[noreturn]] void refuse(std::string_view what, std::string_view word) {
  throw InputError("'" + std::string(word) + "' is not " + std::string(what));
}

/// Removes `open` and `close` from the ends of `word` if both are there.
bool unwrap(std::string_view& word, std::string_view open, char close) {
  if (word.size() <= open.size() || !word.starts_with(open) || !word.ends_with(close)) return false;
  word = word.substr(open.size(), word.size() - open.size() - 1);
  return true;
}

/// Takes the next word, which ends at a space or a comma outside brackets.
std::string_view take_word(std::string_view& rest) {
  std::size_t end = 0;
  for (int depth = 0; end < rest.size(); ++end) {
    const char c = rest[end];
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
    if (depth <= 0 && (c == ' ' || c == '\t' || c == ',')) break;
  }
  const std::string_view word = rest.substr(0, end);
  rest = trim(rest.substr(end));
  return word;
}

bool parse_register(std::string_view word, Operand& operand) {
  const auto set = [&](Operand::Kind kind, std::int64_t index, std::int64_t count) {
    operand.kind = kind;
    operand.index = static_cast<std::uint16_t>(index);
    operand.count = static_cast<std::uint8_t>(count);
    return true;
  };
  constexpr int kLongestTuple = 32;
  for (const RegisterFile& file : kRegisterFiles) {
    if (!word.starts_with(file.prefix)) continue;
    std::string_view range = word.substr(file.prefix.size());
    unwrap(range, "[", ']');
    const std::size_t colon = range.find(':');
    const auto first = parse_integer(range.substr(0, colon));
    const auto last = colon == std::string_view::npos ? first : parse_integer(range.substr(colon + 1));
    if (!first || !last) break;
    if (*first < 0 || *last < *first || *last >= file.size || *last - *first >= kLongestTuple) {
      refuse("a register of this GPU", word);
    }
    return set(file.kind, file.first + *first, *last - *first + 1);
  }
  const auto* special = std::ranges::find(kSpecialRegisters, word, &SpecialRegister::name);
  return special != std::end(kSpecialRegisters) && set(Operand::Kind::Scalar, special->index, special->count);
}

Operand parse_operand(std::string_view word) {
  Operand operand;
  operand.sext = unwrap(word, "sext(", ')');
  operand.neg = unwrap(word, "neg(", ')');
  if (word.size() > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9')) {
    operand.neg = true;
    word.remove_prefix(1);
  }
  operand.abs = unwrap(word, "|", '|') || unwrap(word, "abs(", ')');
  unwrap(word, "lit(", ')');
  if (word.empty()) refuse("an operand", word);
  if (word == "off" || parse_register(word, operand)) return operand;

  if (word[0] != '-' && (word[0] < '0' || word[0] > '9')) {
    operand.kind = Operand::Kind::Named;
    operand.name = word;
  } else if (const auto integer = parse_integer(word)) {
    operand.kind = Operand::Kind::Integer;
    operand.integer = *integer;
  } else if (const auto real = parse_real(word)) {
    operand.kind = Operand::Kind::Real;
    operand.real = *real;
  } else {
    refuse("an operand", word);
  }
  return operand;
}

/// Entries that are names, as in a buffer format, count as zero.
std::int64_t packed_list(std::span<const std::string_view> entries, int bits) {
  std::uint64_t value = 0;
  for (std::size_t left = entries.size(); left > 0; --left) {
    value = value << bits | (parse_integer(trim(entries[left - 1])).value_or(0) & ((1 << bits) - 1));
  }
  return static_cast<std::int64_t>(value);
}

/// The offset field of ds_swizzle_b32 that LLVM prints as `swizzle(arguments)`.
std::int64_t swizzle_offset(std::string_view arguments) {
  const std::vector<std::string_view> parts = split(arguments, ',');
  const auto number = [&](std::size_t i) { return i < parts.size() ? parse_integer(parts[i]).value_or(0) & 63 : 0; };
  const auto masks = [](std::int64_t keep, std::int64_t set, std::int64_t flip) {
    return keep | set << 5 | flip << 10;
  };
  const std::string_view mode = parts.empty() ? "" : parts[0];
  if (mode == "QUAD_PERM") return 0x8000 | packed_list(std::span(parts).subspan(1), 2);
  if (mode == "SWAP") return masks(31, 0, number(1));
  if (mode == "REVERSE") return masks(31, 0, (number(1) - 1) & 31);
  if (mode == "BROADCAST") return masks((32 - number(1)) & 31, number(2), 0);
  if (mode == "FFT") return 0xE000 | number(1);
  if (mode == "ROTATE") return 0xC000 | number(1) << 10 | number(2) << 5;
  if (mode != "BITMASK_PERM" || parts.size() != 2 || parts[1].size() != 7) refuse("a swizzle", arguments);
  std::int64_t offset = 0;
  for (const char bit : parts[1].substr(1, 5)) {
    offset = offset << 1 | masks(bit == 'p' || bit == 'i' ? 1 : 0, bit == '1' ? 1 : 0, bit == 'i' ? 1 : 0);
  }
  return offset;
}

Modifier parse_modifier(std::string_view word) {
  const std::size_t end = word.find_first_of(":(");
  Modifier modifier{.name = std::string(word.substr(0, end))};
  if (end == std::string_view::npos) return modifier;
  std::string_view text = word.substr(end);
  if (!unwrap(text, "(", ')')) text.remove_prefix(1);
  modifier.text = text;
  if (unwrap(text, "[", ']')) {
    modifier.value = packed_list(split(text, ','), modifier.name == "quad_perm" ? 2 : 1);
  } else if (unwrap(text, "swizzle(", ')')) {
    modifier.value = swizzle_offset(text);
  } else {
    modifier.value = parse_integer(text).value_or(1);
  }
  return modifier;
}

}  // namespace

Instruction parse_instruction(std::string_view text) {
  Instruction instruction;
  std::string_view rest = trim(text);
  instruction.text = rest;
  std::string_view mnemonic = take_word(rest);
  if (mnemonic.empty() || mnemonic[0] < 'a' || mnemonic[0] > 'z') refuse("an instruction", text);
  for (const auto& [suffix, form] : kSuffixes) {
    if (!mnemonic.ends_with(suffix)) continue;
    mnemonic.remove_suffix(suffix.size());
    instruction.form = form;
  }
  instruction.mnemonic = mnemonic;

  bool operand_follows = !rest.empty() && !in_family(rest, kLeadingModifiers);
  if (operand_follows) instruction.operands.reserve(std::ranges::count(rest, ',') + 1);
  while (operand_follows || !rest.empty()) {
    const std::string_view word = take_word(rest);
    if (operand_follows) {
      instruction.operands.push_back(parse_operand(word));
    } else if (word != "&") {
      instruction.modifiers.push_back(parse_modifier(word));
    }
    const bool comma = rest.starts_with(',');
    if (comma) rest = trim(rest.substr(1));
    operand_follows = comma && instruction.modifiers.empty();
  }
  return instruction;
}

}  // namespace cdnasim
