#include "sim/load/listing.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include <fmt/core.h>

#include "sim/load/kernel_code.h"
#include "sim/load/object/descriptor.h"

namespace cdnasim::load {
namespace {

constexpr int kCodeAlignmentBits = 8;
constexpr std::size_t kBytesPerLine = 16;
constexpr std::size_t kLargestUnusedData = 65'536;

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const bool plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    literal += plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  }
  return literal + '"';
}

std::string symbol_literal(const std::string& symbol) {
  const bool plain =
      std::ranges::all_of(symbol, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; });
  return plain ? symbol : string_literal(symbol);
}

std::string with_last_operand(const Instruction& instruction, std::string_view operand) {
  return fmt::format("{} {}", std::string_view(instruction.text).substr(0, instruction.text.rfind(' ')), operand);
}

class ListingWriter {
 public:
  ListingWriter(const CodeObject& object, std::uint64_t start, Program& program)
      : object_(object), image_(object.image()), start_(start), program_(program) {}

  void write() {
    find_labels();
    find_variables();
    add(fmt::format("\t.amdgcn_target \"amdgcn-amd-amdhsa--{}\"", name_of(program_.target)));
    if (program_.descriptor.present) {
      add(fmt::format("\t.amdhsa_code_object_version {}", std::clamp(program_.descriptor.code_object_version, 4, 6)));
    }
    for (std::size_t i = 0; i < program_.source_files.size(); ++i) {
      add(fmt::format("\t.file {} {}", i + 1, string_literal(program_.source_files[i].path)));
    }
    for (std::size_t i = 0; i < program_.instructions.size(); ++i) add_instruction(i);
    for (const Segment* segment : data_) add_data(*segment);
    if (program_.descriptor.present) text_ += descriptor_directives(program_, symbol_literal(program_.symbol));
    program_.listing = std::move(text_);
  }

 private:
  void add(std::string_view line) {
    text_.append(line).push_back('\n');
    ++lines_;
  }

  /// Gives `address` a label if the listing holds it, and brings in the data that it leads to.
  void refer_to(std::uint64_t address) {
    const Segment* segment = image_.segment_at(address);
    const bool code = object_.function_at(address) != nullptr;
    if (code ? program_.index_at(address) == kNoInstruction : segment == nullptr) return;
    labels_[address] = fmt::format(".L{}{:x}", code ? "" : "data_", address);
    if (code || !data_.insert(segment).second) return;
    const auto end = image_.pointers.lower_bound(segment->address + segment->size);
    for (auto pointer = image_.pointers.lower_bound(segment->address); pointer != end; ++pointer)
      refer_to(pointer->second);
  }

  void find_labels() {
    const std::span<const Instruction> code = program_.instructions;
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (const auto target = branch_address(code[i])) refer_to(*target);
      if (const auto target = pc_relative_address(code.subspan(i))) refer_to(*target);
    }
  }

  /// A launch file may set any variable of the module by its name, even one that this kernel does not use.
  void find_variables() {
    std::set<std::string_view> names{"", program_.symbol};  // Linked files may each have a static of one name.
    for (const DataSymbol& variable : program_.data_symbols) {
      const Segment* segment = image_.segment_at(variable.address);
      if (segment == nullptr || variable.symbol.starts_with("__hip_") || !names.insert(variable.symbol).second)
        continue;
      variables_[variable.address] = &variable;
      if (segment->bytes.empty() || (variable.external && segment->bytes.size() <= kLargestUnusedData))
        refer_to(variable.address);
    }
  }

  void start_variable(const DataSymbol& variable) {
    const std::string symbol = symbol_literal(variable.symbol);
    if (variable.external) add("\t.globl " + symbol);
    add("\t.type " + symbol + ",@object");
    add(fmt::format("\t.size {}, {}", symbol, variable.size));
    add(symbol + ":");
  }

  void start_section(std::string_view name, std::string_view flags, std::uint64_t address) {
    add("");
    add(fmt::format("\t.section {}{}{:#x},{}", name, kPlacedAt, address, flags));
    add(fmt::format("\t.p2align {}", std::min(std::countr_zero(address), kCodeAlignmentBits)));
  }

  void start_function(const Function& function) {
    // Without a descriptor, the kernel is told from what it calls by being the only function.
    if (function.address == start_ && !program_.symbol.empty()) {
      const std::string symbol = symbol_literal(program_.symbol);
      add("\t.globl " + symbol);
      add("\t.type " + symbol + ",@function");
      add(symbol + ":");
    } else if (!function.symbol.empty()) {
      add("; " + symbol_literal(std::string(function.symbol)));
    }
  }

  std::string text_of(std::size_t index) const {
    const std::span<const Instruction> code = program_.instructions;
    const Instruction& instruction = code[index];
    const auto label = [&](std::optional<std::uint64_t> address) {
      return address && labels_.contains(*address) ? labels_.at(*address) : std::string();
    };
    if (const std::string target = label(branch_address(instruction)); !target.empty())
      return with_last_operand(instruction, target);
    for (const std::size_t back : {1, 2}) {
      const std::string target = label(index >= back ? pc_relative_address(code.subspan(index - back)) : std::nullopt);
      if (!target.empty()) return with_last_operand(instruction, target + (back == 1 ? "@rel32@lo+4" : "@rel32@hi+12"));
    }
    return instruction.text;
  }

  void add_instruction(std::size_t index) {
    Instruction& instruction = program_.instructions[index];
    const Function& function = *object_.function_at(instruction.address);
    if (instruction.address == function.address) {
      const Instruction* previous = index > 0 ? &program_.instructions[index - 1] : nullptr;
      if (previous == nullptr || previous->address + previous->size != function.address) {
        start_section(".text", "\"ax\"", function.address);
      }
      start_function(function);
    }
    if (labels_.contains(instruction.address)) add(labels_[instruction.address] + ":");
    if (instruction.source.file != source_.file || instruction.source.line != source_.line) {
      source_ = instruction.source;
      add(fmt::format("\t.loc {} {}", std::max(source_.file, 0) + 1, source_.line));
    }
    add("\t" + text_of(index));
    instruction.line = lines_;
  }

  void add_bytes(std::string_view bytes, std::uint64_t size) {
    for (; bytes.find_first_not_of('\0') != std::string_view::npos; size -= std::min(size, kBytesPerLine)) {
      std::string line = "\t.byte";
      for (const unsigned char byte : bytes.substr(0, kBytesPerLine)) line += fmt::format(" {:#04x},", byte);
      line.pop_back();
      add(line);
      bytes.remove_prefix(std::min(bytes.size(), kBytesPerLine));
    }
    if (size > 0) add(fmt::format("\t.zero {}", size));
  }

  void add_data(const Segment& segment) {
    start_section(segment.bytes.empty() ? ".bss" : ".data", segment.bytes.empty() ? "\"aw\",@nobits" : "\"aw\"",
                  segment.address);
    const std::uint64_t end = segment.address + segment.size;
    for (std::uint64_t address = segment.address; address < end;) {
      if (variables_.contains(address)) start_variable(*variables_[address]);
      if (labels_.contains(address)) add(labels_[address] + ":");
      if (const auto pointer = image_.pointers.find(address);
          pointer != image_.pointers.end() && labels_.contains(pointer->second)) {
        add("\t.quad " + labels_[pointer->second]);
        address += sizeof(std::uint64_t);
        continue;
      }
      const auto next_in = [&](const auto& places) {
        const auto next = places.upper_bound(address);
        return next != places.end() ? next->first : end;
      };
      const std::uint64_t size =
          std::min({end, next_in(labels_), next_in(variables_), next_in(image_.pointers)}) - address;
      add_bytes(std::string_view(segment.bytes).substr(std::min(address - segment.address, segment.bytes.size()), size),
                size);
      address += size;
    }
  }

  const CodeObject& object_;
  const Image& image_;
  std::uint64_t start_;
  Program& program_;
  std::map<std::uint64_t, std::string> labels_;
  std::map<std::uint64_t, const DataSymbol*> variables_;
  std::set<const Segment*> data_;
  SourceLocation source_;
  std::string text_;
  int lines_ = 0;
};

}  // namespace

void write_listing(const CodeObject& object, std::uint64_t start, Program& program) {
  ListingWriter(object, start, program).write();
}

}  // namespace cdnasim::load
