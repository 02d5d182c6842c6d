#include "sim/load/kernel_code.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "sim/load/isolation/tasks.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

constexpr std::size_t kInstructionLimit = 1'000'000;

bool falls_through(const Instruction& instruction) {
  const std::string& name = instruction.mnemonic;
  return name != "s_endpgm" && name != "s_branch" && name != "s_setpc_b64";
}

/// Whether `bytes` hold nothing but the words that assemblers and linkers pad code with.
bool is_padding(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr std::string_view kWords[] = {"\0\0\0\0"sv, "\0\0\x80\xBF"sv, "\0\0\x9F\xBF"sv};  // Zero, s_nop, s_code_end
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    if (std::ranges::find(kWords, bytes.substr(0, 4)) == std::end(kWords)) return false;
  }
  return true;
}

/// Decodes a function, then those that it refers to, and so on.
class Explorer {
 public:
  Explorer(const CodeObject& object, Target target) : object_(object), image_(object.image()), target_(target) {}

  std::vector<Instruction> code_from(std::uint64_t entry) {
    for (pending_.push_back(entry); !pending_.empty();) {
      const Function* function = object_.function_at(pending_.back());
      pending_.pop_back();
      if (function != nullptr && !code_.contains(function->address))
        follow(code_[function->address] = decode(*function));
    }
    std::vector<Instruction> all;
    all.reserve(count_);
    for (auto& [address, instructions] : code_) std::ranges::move(instructions, std::back_inserter(all));
    return all;
  }

 private:
  std::vector<Instruction> decode(const Function& function) {
    const Segment* segment = image_.segment_at(function.address);
    if (segment == nullptr) throw InputError(object_.file(), 0, "the code object is damaged: its sections overlap");
    std::string_view rest =
        std::string_view(segment->bytes).substr(function.address - segment->address, function.end - function.address);
    std::vector<Instruction> code;
    std::uint64_t furthest_target = 0;
    for (std::uint64_t address = function.address; rest.size() >= 4;) {
      for (const auto& [text, size] : disassemble(rest, object_.file(), target_)) {
        if (++count_ > kInstructionLimit) {
          throw InputError(
              object_.file(), 0,
              fmt::format("the kernel is over the limit of {} instructions", with_commas(kInstructionLimit)));
        }
        Instruction& instruction = code.emplace_back(parse_decoded(text));
        instruction.address = address;
        instruction.size = size;
        address += size;
        rest.remove_prefix(size);
        const std::uint64_t target = branch_address(instruction).value_or(0);
        if (target < function.end) furthest_target = std::max(furthest_target, target);
        if (!falls_through(instruction) && furthest_target < address && is_padding(rest)) return code;
      }
    }
    // Hand-written code may call any label a function.
    if (const Function* next = object_.function_at(function.end);
        next != nullptr && !next->kernel && next->section == function.section) {
      pending_.push_back(function.end);
    }
    return code;
  }

  void follow(std::span<const Instruction> code) {
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (const auto target = branch_address(code[i])) pending_.push_back(*target);
      if (const auto target = pc_relative_address(code.subspan(i))) pending_.push_back(*target);
      if (code[i].mnemonic != "s_swappc_b64" || std::exchange(calls_, true)) continue;
      // A call may go through any pointer in the data.
      for (const auto& [place, target] : image_.pointers) {
        const Function* function = object_.function_at(target);
        if (function != nullptr && !function->kernel) pending_.push_back(target);
      }
    }
  }

  const CodeObject& object_;
  const Image& image_;
  Target target_;
  std::map<std::uint64_t, std::vector<Instruction>> code_;
  std::vector<std::uint64_t> pending_;
  std::size_t count_ = 0;
  bool calls_ = false;
};

}  // namespace

Instruction parse_decoded(std::string_view text) {
  if (!text.starts_with(kDataWord)) return parse_instruction(text);
  return {.text = std::string(text), .mnemonic = std::string(kDataWord)};
}

std::vector<Instruction> decode_kernel(const CodeObject& object, std::uint64_t entry, Target target) {
  return Explorer(object, target).code_from(entry);
}

std::optional<std::uint64_t> branch_address(const Instruction& instruction) {
  const std::string& name = instruction.mnemonic;
  const bool branches = name == "s_branch" || name == "s_call_b64" ||
                        (name.starts_with("s_cbranch_") && name != "s_cbranch_g_fork" && name != "s_cbranch_join");
  if (!branches || instruction.operands.empty() || instruction.operands.back().kind != Operand::Kind::Integer)
    return {};
  return instruction.address + 4 + 4 * static_cast<std::int16_t>(instruction.operands.back().integer);
}

std::optional<std::uint64_t> pc_relative_address(std::span<const Instruction> code) {
  if (code.size() < 3 || code[0].mnemonic != "s_getpc_b64") return {};
  const auto adds_literal = [&](const Instruction& add, std::string_view mnemonic, int half) {
    return add.mnemonic == mnemonic && add.size == 8 && add.operands[2].kind == Operand::Kind::Integer &&
           add.operands[1].index == code[0].operands[0].index + half;
  };
  if (!adds_literal(code[1], "s_add_u32", 0) || !adds_literal(code[2], "s_addc_u32", 1)) return {};
  const auto literal = [](const Instruction& add) {
    return static_cast<std::uint64_t>(add.operands[2].integer) & 0xFFFFFFFF;
  };
  return code[1].address + (literal(code[2]) << 32 | literal(code[1]));
}

}  // namespace cdnasim::load
