#include "sim/exec/control.h"

#include <algorithm>
#include <bit>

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

// The branch stack (CDNA4 ISA guide, 4.6) lies in the first SGPRs: an EXEC mask and an address for each entry.
constexpr int kStackPointerShift = 29;

int stack_entry(const WaveState& state) { return 4 * static_cast<int>(state.mode >> kStackPointerShift); }

/// Takes the path with fewer lanes first, and leaves the other on the stack.
Operation bind_fork(const Instruction& instruction, std::uint64_t image_base) {
  const Operand& mask = instruction.operands[0];
  const Operand& where = instruction.operands.back();
  const bool computed = instruction.mnemonic == "s_cbranch_g_fork";
  if (mask.kind != Operand::Kind::Scalar || (computed && where.kind != Operand::Kind::Scalar)) return {};
  return [=, condition = mask.index, pair = where.index, fixed = instruction.branch_target,
          following = image_base + instruction.address + instruction.size](Wave& wave, Effects& effects) {
    WaveState& state = wave.state;
    const InstructionIndex target = computed ? computed_target(pair, nullptr, wave) : fixed;
    const LaneMask passing = state.scalar_pair(condition) & state.exec(), failing = state.exec() & ~passing;
    const bool taken = failing == 0 || (passing != 0 && std::popcount(passing) <= std::popcount(failing));
    if (passing != 0 && failing != 0) {
      const std::uint64_t other =
          taken ? following : image_base + wave.workgroup->program->instructions.at(target).address;
      state.set_scalar_pair(stack_entry(state), taken ? failing : passing);
      state.set_scalar_pair(stack_entry(state) + 2, other);
      state.set_scalar_pair(kExec, taken ? passing : failing);
      state.mode += 1U << kStackPointerShift;
    }
    if (taken) branch(target, wave, effects);
  };
}

Operation bind_join(const Instruction& instruction) {
  return [saved = ScalarOffset(instruction.operands[0])](Wave& wave, Effects& effects) {
    WaveState& state = wave.state;
    if (state.mode >> kStackPointerShift == saved(state)) return;
    state.mode -= 1U << kStackPointerShift;
    state.set_scalar_pair(kExec, state.scalar_pair(stack_entry(state)));
    jump(computed_target(stack_entry(state) + 2, nullptr, wave), wave, effects);
  };
}

/// s_setkill, s_sethalt and s_sendmsghalt; the first two act on the lowest bit of their operand.
Operation bind_stop(const Instruction& instruction) {
  if (instruction.mnemonic != "s_sendmsghalt" && instruction.operands[0].integer % 2 == 0)
    return [](Wave&, Effects&) {};
  if (instruction.mnemonic == "s_setkill") return [](Wave& wave, Effects&) { wave.next = kNoInstruction; };
  return [](Wave& wave, Effects&) { wave.fault("the wave halts, and only a debugger could make it go on"); };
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
  if (name.ends_with("_fork")) return bind_fork(instruction, image_base);
  if (name == "s_cbranch_join") return bind_join(instruction);
  if (name == "s_setkill" || name.ends_with("halt")) return bind_stop(instruction);
  if (name == "s_trap") {
    return [](Wave& wave, Effects&) { wave.fault("the kernel trapped, as it does on abort() or __builtin_trap()"); };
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
