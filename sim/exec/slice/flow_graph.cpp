#include "sim/exec/slice/flow_graph.h"

#include <algorithm>

#include "sim/exec/alu/alu.h"

namespace cdnasim {
namespace {

/// How many instructions after s_getpc_b64 are searched for the address that it forms.
constexpr int kAddressWindow = 48;

bool falls_through(Flow flow) { return flow == Flow::Next || flow == Flow::Branch; }
bool is_computed(Flow flow) { return flow == Flow::ComputedJump || flow == Flow::ComputedCall; }

}  // namespace

Flow flow_of(const Instruction& instruction) {
  const std::string& name = instruction.mnemonic;
  if (name.starts_with("s_cbranch_")) return Flow::Branch;
  if (name == "s_branch") return Flow::Jump;
  if (name == "s_call_b64") return Flow::Call;
  if (name == "s_setpc_b64") return Flow::ComputedJump;
  if (name == "s_swappc_b64") return Flow::ComputedCall;
  return name.starts_with("s_endpgm") ? Flow::End : Flow::Next;
}

FlowGraph::FlowGraph(const Program& program) : program_(&program) {
  const std::vector<Instruction>& instructions = program.instructions;
  for (const Instruction& instruction : instructions) uses_.push_back(register_use(instruction));
  find_computed_targets();

  std::vector<bool> starts_block(instructions.size() + 1);
  starts_block[0] = starts_block[program.entry] = true;
  for (const InstructionIndex target : jump_targets_) starts_block[target] = true;
  for (InstructionIndex index = 0; index < instructions.size(); ++index) {
    if (flow_of(instructions[index]) == Flow::Next) continue;
    starts_block[index + 1] = true;
    for (const InstructionIndex successor : successors(index)) starts_block[successor] = true;
  }
  for (InstructionIndex index = 0; index < instructions.size(); ++index) {
    if (starts_block[index]) blocks_.push_back({.first = index});
    blocks_.back().last = index;
    block_of_.push_back(static_cast<int>(blocks_.size()) - 1);
  }
  for (Block& block : blocks_) {
    for (const InstructionIndex successor : successors(block.last)) block.successors.push_back(block_of(successor));
    block.jumps_anywhere = is_computed(flow_of(instructions[block.last])) && block.successors.empty();
  }
}

void FlowGraph::find_computed_targets() {
  const std::vector<Instruction>& instructions = program_->instructions;
  std::vector<bool> branched_to(instructions.size());
  for (InstructionIndex index = 0; index < instructions.size(); ++index) {
    if (instructions[index].mnemonic == "s_getpc_b64") follow_address(index);
    if (instructions[index].branch_target != kNoInstruction) branched_to[instructions[index].branch_target] = true;
  }
  for (const auto& [jump, target] : resolved_) branched_to[target] = true;

  // Returns come back after calls, and code that nothing else reaches may be a function.
  for (InstructionIndex index = 1; index < instructions.size(); ++index) {
    const Flow before = flow_of(instructions[index - 1]);
    const bool unreached = !falls_through(before) && !branched_to[index] && index != program_->entry;
    if (is_call(before) || unreached) jump_targets_.push_back(index);
  }
  std::ranges::sort(jump_targets_);
}

/// Runs the scalar arithmetic that follows s_getpc_b64, as far as it uses only constants.
void FlowGraph::follow_address(InstructionIndex getpc) {
  const std::vector<Instruction>& instructions = program_->instructions;
  const int pair = instructions[getpc].operands.at(0).index;
  WaveState state;
  state.set_scalar_pair(pair, kImageBase + instructions[getpc].address + instructions[getpc].size);
  RegisterSet known = uses_[getpc].writes;
  const auto target_in = [&](int first) {
    return known[first] && known[first + 1] ? program_->index_at(state.scalar_pair(first) - kImageBase)
                                            : kNoInstruction;
  };

  InstructionIndex index = getpc + 1;
  for (int step = 0; step < kAddressWindow && index < instructions.size(); ++step, ++index) {
    const Instruction& instruction = instructions[index];
    const Flow flow = flow_of(instruction);
    const InstructionIndex target = is_computed(flow) ? target_in(instruction.operands.back().index) : kNoInstruction;
    if (target != kNoInstruction) return void(resolved_[index] = target);
    // TensileLite's long branches test the sign of their distance.
    if (instruction.mnemonic.starts_with("s_cbranch_scc") && known[kSccBit] &&
        instruction.branch_target != kNoInstruction) {
      if (state.scc == instruction.mnemonic.ends_with('1')) index = instruction.branch_target - 1;
      continue;
    }
    if (flow != Flow::Next) break;

    const bool constant = instruction.mnemonic.starts_with("s_") && (uses_[index].reads & ~known).none();
    const Computation computation = constant ? bind_alu(instruction, program_->target) : Computation{};
    if (computation) computation(state);
    known = computation ? known | uses_[index].writes : known & ~uses_[index].writes;
  }
  if (target_in(pair) != kNoInstruction) jump_targets_.push_back(target_in(pair));
}

std::vector<InstructionIndex> FlowGraph::successors(InstructionIndex index) const {
  const Instruction& instruction = program_->instructions[index];
  const Flow flow = flow_of(instruction);
  if (is_computed(flow))
    return resolved_.contains(index) ? std::vector{resolved_.at(index)} : std::vector<InstructionIndex>{};
  std::vector<InstructionIndex> next;
  if (falls_through(flow) && index + 1 < program_->instructions.size()) next.push_back(index + 1);
  if (instruction.branch_target != kNoInstruction) next.push_back(instruction.branch_target);
  // A snippet's loop ends after its trips, even if it is closed by a jump.
  if (flow == Flow::Jump && !program_->descriptor.present && index + 1 < program_->instructions.size()) {
    next.push_back(index + 1);
  }
  return next;
}

bool FlowGraph::may_jump(InstructionIndex from, InstructionIndex to) const {
  const auto resolved = resolved_.find(from);
  return resolved != resolved_.end() ? resolved->second == to : std::ranges::binary_search(jump_targets_, to);
}

}  // namespace cdnasim
