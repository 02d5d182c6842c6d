#include "sim/load/text/objdump_text.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "sim/load/object/code_object.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

constexpr std::size_t kAddressDigits = 12;
constexpr std::size_t kSymbolAddressDigits = 16;
constexpr std::size_t kWordDigits = 8;

std::optional<std::uint64_t> hexadecimal(std::string_view digits, std::size_t count) {
  return digits.size() >= count ? parse_integer("0x" + std::string(digits.substr(0, count))) : std::nullopt;
}

struct Line {
  std::string_view text;    ///< An instruction, or whatever the user added.
  std::string_view symbol;  ///< Of a line that names one.
  std::optional<std::uint64_t> address;
  std::uint64_t size = 0;
  std::uint32_t first_word = 0;

  bool is_branch() const {
    return size == 4 && (text.starts_with("s_branch") || text.starts_with("s_call") ||
                         (text.starts_with("s_cbranch") && !contains(text, "_fork") && !contains(text, "_join")));
  }
  std::uint64_t target() const { return *address + 4 + 4 * static_cast<std::int16_t>(first_word); }
  std::string_view last_operand() const { return text.substr(text.find_last_of(" \t,") + 1); }
  std::string with_last_operand(std::string_view operand) const {
    return fmt::format("{}{}", text.substr(0, text.size() - last_operand().size()), operand);
  }
};

Line parse_line(std::string_view text) {
  text = trim(text);
  if (const std::size_t open = text.find('<');
      text.ends_with(">:") && (open == 0 || open == kSymbolAddressDigits + 1)) {
    return {.symbol = text.substr(open + 1, text.size() - open - 3)};
  }
  const std::size_t comment = text.find("// ");
  const std::string_view note = comment != std::string_view::npos ? text.substr(comment + 3) : "";
  const auto address = note.find(':') == kAddressDigits ? hexadecimal(note, kAddressDigits) : std::nullopt;
  if (!address) return {.text = contains(text, "file format ") || text.starts_with("Disassembly of ") ? "" : text};

  Line line{.text = trim(text.substr(0, comment)), .address = address};
  for (const std::string_view digits : split(trim(note.substr(kAddressDigits + 1)), ' ')) {
    const auto word = hexadecimal(digits, kWordDigits);
    if (!word) break;
    if (line.size == 0) line.first_word = *word;
    line.size += 4;
  }
  return line;
}

class Converter {
 public:
  explicit Converter(std::span<const std::string_view> input) {
    for (const std::string_view text : input) lines_.push_back(parse_line(text));
    for (const Line& line : lines_) {
      if (line.is_branch()) targets_.insert(line.target());
    }
  }

  AssemblyText convert() {
    for (const Line& line : lines_) {
      ++number_;
      if (!line.symbol.empty()) {
        if (symbol_.empty()) symbol_ = line.symbol;
      } else if (line.address) {
        add_instruction(line);
      } else if (line.text == "...") {
        zeros_skipped_ = true;
      } else {
        add(line.text);
      }
    }
    return std::move(result_);
  }

 private:
  void add(std::string_view text) { result_.add(text, number_); }

  void start_section(std::uint64_t address) {
    add(fmt::format(".section .text{}{:#x},\"ax\"", kPlacedAt, address));
    next_address_ = address;
  }

  /// Symbols name functions and mere labels alike; --symbolize-operands makes up L0, L1 and so on.
  bool starts_function(std::string_view symbol, std::uint64_t address) {
    const bool label = is_generated_label(symbol) || (symbol.starts_with('L') && parse_integer(symbol.substr(1)));
    return !symbol.empty() && !label && !(next_address_ && targets_.contains(address)) &&
           functions_.insert(symbol).second;
  }

  void add_instruction(const Line& line) {
    const std::string_view symbol = std::exchange(symbol_, {});
    const bool function = starts_function(symbol, *line.address);
    if (function || !next_address_) start_section(*line.address);
    if (function) {
      add(fmt::format(".type \"{}\",@function", symbol));
      add(fmt::format("\"{}\":", symbol));
    }
    if (std::exchange(zeros_skipped_, false) && *line.address > *next_address_) {
      add(fmt::format(".skip {}", *line.address - *next_address_));
    }
    next_address_ = *line.address + line.size;
    // A line that the user has copied must not define its label again.
    if (targets_.contains(*line.address) && labelled_.insert(*line.address).second) add(label(*line.address) + ":");

    // The linker leaves small offsets after s_getpc_b64 as literals, which LLVM would shorten.
    const bool keeps_literal = line.size == 8 && line.text.starts_with("s_add") && parse_integer(line.last_operand());
    if (line.is_branch()) {
      add(line.with_last_operand(label(line.target())));
    } else {
      add(keeps_literal ? line.with_last_operand(fmt::format("lit({})", line.last_operand())) : std::string(line.text));
    }
  }

  static std::string label(std::uint64_t address) { return fmt::format("label_at_{:#x}", address); }

  std::vector<Line> lines_;
  std::set<std::uint64_t> targets_, labelled_;
  std::set<std::string_view> functions_;
  std::string_view symbol_;  ///< Names the next instruction.
  std::optional<std::uint64_t> next_address_;
  bool zeros_skipped_ = false;
  int number_ = 0;
  AssemblyText result_;
};

}  // namespace

bool is_objdump_text(std::span<const std::string_view> lines) {
  // Assembly may carry such comments along, but then it has directives too.
  constexpr std::size_t kLinesToJudgeBy = 200;
  bool has_addresses = false;
  for (const std::string_view text : lines.first(std::min(lines.size(), kLinesToJudgeBy))) {
    const Line line = parse_line(text);
    if (!line.address && line.text.starts_with('.') && line.text != "..." && !line.text.ends_with(':')) return false;
    has_addresses |= line.address.has_value();
  }
  return has_addresses;
}

AssemblyText from_objdump_text(std::span<const std::string_view> lines) { return Converter(lines).convert(); }

}  // namespace cdnasim::load
