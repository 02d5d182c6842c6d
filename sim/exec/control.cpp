#include "sim/exec/control.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/exec/memory/spaces.h"
#include "sim/exec/wave/stores_needed.h"

namespace cdnasim {
namespace {

constexpr std::string_view kOnlyTakingTime[] = {"s_nop",          "s_waitcnt",      "s_barrier",    "s_sleep",
                                                "s_wakeup",       "s_setprio",      "s_icache_inv", "s_ttracedata",
                                                "s_incperflevel", "s_decperflevel", "s_sendmsg"};

void branch(InstructionIndex target, Wave& wave, Effects& effects) {
  if (target == kNoInstruction) wave.fault("the branch leads to no instruction");
  jump(target, wave, effects);
}

template <bool (*kCondition)(const WaveState&), bool kTakenIf>
Operation branch_on(InstructionIndex target) {
  return [target](Wave& wave, Effects& effects) {
    if (kCondition(wave.state) == kTakenIf) branch(target, wave, effects);
  };
}

bool scc(const WaveState& state) { return state.scc; }
bool any_vcc(const WaveState& state) { return state.scalar_pair(kVcc) != 0; }
bool any_exec(const WaveState& state) { return state.exec() != 0; }
bool debugger(const WaveState&) { return false; }

constexpr std::pair<std::string_view, Operation (*)(InstructionIndex)> kBranches[] = {
    {"s_branch", branch_on<debugger, false>},
    {"s_cbranch_scc0", branch_on<scc, false>},
    {"s_cbranch_scc1", branch_on<scc, true>},
    {"s_cbranch_vccz", branch_on<any_vcc, false>},
    {"s_cbranch_vccnz", branch_on<any_vcc, true>},
    {"s_cbranch_execz", branch_on<any_exec, false>},
    {"s_cbranch_execnz", branch_on<any_exec, true>},
    {"s_cbranch_cdbgsys", branch_on<debugger, true>},
    {"s_cbranch_cdbguser", branch_on<debugger, true>},
    {"s_cbranch_cdbgsys_or_user", branch_on<debugger, true>},
    {"s_cbranch_cdbgsys_and_user", branch_on<debugger, true>},
};

InstructionIndex computed_target(int pair, const FlowGraph* graph, const Wave& wave) {
  const Program& program = *wave.workgroup->program;
  const std::uint64_t address = wave.state.scalar_pair(pair);
  const InstructionIndex target = program.index_at(address - program.image_base);
  if (target == kNoInstruction)
    wave.fault(fmt::format("the jump leads to {:#x}, where there is no instruction", address));
  if (graph != nullptr && !graph->may_jump(wave.current, target)) throw StoresNeeded({wave.current});
  return target;
}

}  // namespace

bool only_takes_time(const Instruction& instruction) {
  return std::ranges::count(kOnlyTakingTime, instruction.mnemonic) > 0;
}

Operation bind_control(const Instruction& instruction, std::uint64_t image_base, const FlowGraph* graph) {
  const std::string& name = instruction.mnemonic;
  const InstructionIndex target = instruction.branch_target;
  for (const auto& [mnemonic, bind] : kBranches) {
    if (name == mnemonic) return bind(target);
  }
  const Flow flow = flow_of(instruction);
  if (flow == Flow::End) return [](Wave& wave, Effects&) { wave.next = kNoInstruction; };
  if (instruction.operands.empty()) return {};
  if (name == "s_trap") {
    return [](Wave& wave, Effects&) { wave.fault("the kernel trapped, as it does on abort() or a failed assert"); };
  }
  if (name == "s_setvskip") {
    return [bits = ScalarOffset(instruction.operands[0]), bit = ScalarOffset(instruction.operands.back())](Wave& wave,
                                                                                                           Effects&) {
      const bool skips = (bits(wave.state) >> bit(wave.state) % 32 & 1) != 0;
      wave.state.mode = (wave.state.mode & ~kVectorSkipBit) | (skips ? kVectorSkipBit : 0);
    };
  }

  const int first = instruction.operands[0].index;
  const int last = instruction.operands.back().index;
  const std::uint64_t following = image_base + instruction.address + instruction.size;
  if (name == "s_getpc_b64") return [=](Wave& wave, Effects&) { wave.state.set_scalar_pair(first, following); };
  if (flow == Flow::Call) {
    return [=](Wave& wave, Effects& effects) {
      wave.state.set_scalar_pair(first, following);
      branch(target, wave, effects);
    };
  }
  if (flow != Flow::ComputedJump && flow != Flow::ComputedCall) return {};
  return [=](Wave& wave, Effects& effects) {
    jump(computed_target(last, graph, wave), wave, effects);
    if (flow == Flow::ComputedCall) wave.state.set_scalar_pair(first, following);
  };
}

}  // namespace cdnasim
