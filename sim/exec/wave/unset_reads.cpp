#include "sim/exec/wave/unset_reads.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "sim/exec/slice/flow_graph.h"

namespace cdnasim {
namespace {

/// For each register, the unset SGPR that it is or is a copy of, or else kSet.
using Origins = std::array<std::int8_t, RegisterSet().size()>;
constexpr std::int8_t kSet = -1;

int scalars_set_by(const KernelDescriptor& descriptor) {
  return descriptor.user_sgprs + static_cast<int>(std::ranges::count(descriptor.workgroup_id, true)) +
         (descriptor.workgroup_info ? 1 : 0);
}

int first_bit(const Operand& operand) {
  return operand.index + (operand.kind == Operand::Kind::Vector ? kFirstVectorBit : 0);
}

bool is_register(const Operand& operand) {
  return operand.kind == Operand::Kind::Scalar || operand.kind == Operand::Kind::Vector;
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

bool is_copy(const Instruction& instruction) {
  return starts_with_any(instruction.mnemonic, {"s_mov_b", "v_mov_b", "v_accvgpr_write"}) &&
         instruction.operands.size() == 2 && is_register(instruction.operands[1]) &&
         instruction.operands[0].count == instruction.operands[1].count;
}

/// Compilers leave a register undefined where its value cannot matter: the old lanes of a mask that is being merged,
/// the side of a choice that is not taken, and what is only spilled.
bool may_ignore_its_input(const Instruction& instruction) {
  return starts_with_any(instruction.mnemonic, {"s_and_b64", "s_andn2_b64", "s_or_b64", "s_orn2_b64", "s_xor_b64",
                                                "s_cselect", "s_cmov", "v_cndmask", "v_writelane", "v_pk_mov"});
}

/// Follows the registers that are unset on every path.
class UnsetRegisters {
 public:
  UnsetRegisters(const Program& program, const RegisterSet& given) : program_(program), graph_(program) {
    at_entry_.fill(kSet);
    for (int sgpr = std::max(scalars_set_by(program.descriptor), 0); sgpr < kFlatScratch; ++sgpr) {
      if (!given[sgpr]) at_entry_[sgpr] = static_cast<std::int8_t>(sgpr);
    }
  }

  /// The unset SGPRs that each instruction uses.
  std::map<InstructionIndex, RegisterSet> uses() const {
    std::map<InstructionIndex, RegisterSet> found;
    const auto visit = [&](InstructionIndex index, Origins& origins) {
      if (const RegisterSet used = used_by(index, origins); used.any()) found[index] |= used;
      apply(index, origins);
    };
    const std::vector<std::optional<Origins>> before = before_blocks();
    for (std::size_t block = 0; block < before.size(); ++block) {
      if (!before[block]) continue;
      Origins origins = *before[block];
      for (InstructionIndex index = graph_.blocks()[block].first; index <= graph_.blocks()[block].last; ++index)
        visit(index, origins);
    }
    // What comes before the first branch runs once before any loop can have set anything.
    Origins origins = at_entry_;
    for (InstructionIndex index = program_.entry; index < program_.instructions.size(); ++index) {
      visit(index, origins);
      if (flow_of(program_.instructions[index]) != Flow::Next) break;
    }
    return found;
  }

 private:
  std::vector<std::optional<Origins>> before_blocks() const {
    std::vector<std::optional<Origins>> before(graph_.blocks().size());
    std::set<int> pending;
    const auto reach = [&](int block, const Origins& origins) {
      Origins joined = before[block].value_or(origins);
      for (std::size_t bit = 0; bit < joined.size(); ++bit) joined[bit] = origins[bit] == kSet ? kSet : joined[bit];
      if (joined == before[block]) return;
      before[block] = joined;
      pending.insert(block);
    };
    reach(graph_.block_of(program_.entry), at_entry_);
    if (std::ranges::any_of(graph_.blocks(), &FlowGraph::Block::jumps_anywhere)) {
      Origins all_set;
      all_set.fill(kSet);
      for (const InstructionIndex target : graph_.jump_targets()) reach(graph_.block_of(target), all_set);
    }
    while (!pending.empty()) {
      const int number = pending.extract(pending.begin()).value();
      const FlowGraph::Block& block = graph_.blocks()[number];
      Origins origins = before[number].value();
      for (InstructionIndex index = block.first; index <= block.last; ++index) apply(index, origins);
      for (const int successor : block.successors) reach(successor, origins);
    }
    return before;
  }

  void apply(InstructionIndex index, Origins& origins) const {
    const Instruction& instruction = program_.instructions[index];
    if (instruction.mnemonic.starts_with("s_movreld")) return origins.fill(kSet);
    if (!is_copy(instruction))
      return for_each_register(graph_.use(index).writes, [&](int bit) { origins[bit] = kSet; });
    const Operand& to = instruction.operands[0];
    for (int i = 0; i < to.count; ++i) origins[first_bit(to) + i] = origins[first_bit(instruction.operands[1]) + i];
  }

  /// A wide operand may be partly undefined, unless it is an address.
  RegisterSet used_by(InstructionIndex index, const Origins& origins) const {
    const Instruction& instruction = program_.instructions[index];
    if (is_copy(instruction) || may_ignore_its_input(instruction)) return {};
    const RegisterUse& use = graph_.use(index);
    RegisterSet used;
    const auto add = [&](int bit) {
      if (origins[bit] != kSet) used.set(origins[bit]);
    };
    for_each_register(use.address, add);
    for (std::size_t position = use.destinations; position < instruction.operands.size(); ++position) {
      const Operand& operand = instruction.operands[position];
      if (!is_register(operand)) continue;
      const auto first = origins.begin() + first_bit(operand);
      if (std::count(first, first + operand.count, kSet) == 0)
        for_each_register(registers_of(operand) & use.reads, add);
    }
    return used;
  }

  const Program& program_;
  FlowGraph graph_;
  Origins at_entry_;
};

}  // namespace

void UnsetVariableUse::note(const Program& program, std::uint64_t address, bool read, InstructionIndex instruction) {
  const std::vector<UnsetVariable>& variables = program.unset_variables;
  const auto after = std::ranges::upper_bound(variables, address - kImageBase, {}, &UnsetVariable::address);
  if (after == variables.begin() || address - kImageBase - std::prev(after)->address >= std::prev(after)->size) return;
  const std::size_t variable = after - variables.begin() - 1;
  if (read) {
    note_reader(variable, instruction);
  } else {
    written_.insert(variable);
  }
}

void UnsetVariableUse::note_reader(std::size_t variable, InstructionIndex instruction) {
  InstructionIndex& first = readers_.try_emplace(variable, instruction).first->second;
  first = std::min(first, instruction);
}

void UnsetVariableUse::merge(const UnsetVariableUse& other) {
  for (const auto& [variable, instruction] : other.readers_) note_reader(variable, instruction);
  written_.insert(other.written_.begin(), other.written_.end());
}

std::vector<ExecutionWarning> UnsetVariableUse::warnings(const Program& program) const {
  std::vector<ExecutionWarning> list;
  for (const auto& [variable, instruction] : readers_) {
    if (written_.contains(variable)) continue;
    list.push_back(
        {kUnsetVariable, instruction,
         fmt::format("{} reads the variable '{}', which nothing has set: host code does not run, so it holds "
                     "zeros. Give it an initialiser, or pass its data as an argument.",
                     program.where(instruction), program.unset_variables[variable].name)});
  }
  return list;
}

std::vector<ExecutionWarning> unset_register_reads(const Program& program, const RegisterSet& given) {
  if (!program.descriptor.present) return {};
  RegisterSet by_descriptor;
  for (int sgpr = 0; sgpr < std::min(scalars_set_by(program.descriptor), kFlatScratch); ++sgpr) by_descriptor.set(sgpr);
  std::vector<ExecutionWarning> list;
  RegisterSet told;
  for (const auto& [index, used] : UnsetRegisters(program, given).uses()) {
    if ((used & ~told).none()) continue;
    list.push_back({kUnsetRegister, index,
                    fmt::format("{} uses {}, which nothing has set: the descriptor sets {}. It is simulated as 0, and "
                                "on a GPU holds whatever was left there. Check the .amdhsa_user_sgpr_* and "
                                ".amdhsa_system_sgpr_* directives.",
                                program.where(index), register_names(used & ~told),
                                by_descriptor.any() ? "only " + register_names(by_descriptor) : "no SGPR")});
    told |= used;
  }
  return list;
}

std::string unset_suspects(const Program& program, const UnsetVariableUse& variables) {
  std::string lines;
  for (const auto& warnings : {variables.warnings(program), unset_register_reads(program, {})}) {
    if (!warnings.empty()) lines += "\n  perhaps because " + warnings.front().message;
  }
  return lines;
}

}  // namespace cdnasim
