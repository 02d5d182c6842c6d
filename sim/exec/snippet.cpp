#include "sim/exec/snippet.h"

#include <utility>

#include "sim/exec/control.h"
#include "sim/exec/memory/memory.h"
#include "sim/exec/memory/spaces.h"
#include "sim/exec/wave/notes.h"

namespace cdnasim {
namespace {

bool knows(const Wave& wave, const RegisterSet& registers) { return (registers & ~wave.snippet.known).none(); }

void set_known(Wave& wave, const RegisterSet& registers, bool known) {
  wave.snippet.known = known ? wave.snippet.known | registers : wave.snippet.known & ~registers;
}

/// EXEC and the mode stay as they are if their new value is unknown.
Operation computing(Operation operation, const RegisterUse& use) {
  RegisterSet forgettable = use.writes;
  forgettable.reset(kExec).reset(kExec + 1).reset(kModeBit);
  const bool writes_exec = use.writes[kExec] || use.writes[kExec + 1];
  return [operation = std::move(operation), reads = use.reads, forgettable, writes_exec](Wave& wave, Effects& effects) {
    const bool known = knows(wave, reads);
    if (known) operation(wave, effects);
    if (!known && writes_exec) wave.workgroup->notes->guessed_masks.insert(wave.current);
    set_known(wave, forgettable, known);
  };
}

/// Where a load into LDS writes may be known even if what it reads is not. Empty for other instructions.
Operation lds_destination(const Instruction& instruction, const MemoryShape& shape) {
  if (!shape.to_lds) return {};
  const auto offset = static_cast<std::uint32_t>(instruction.modifier("offset"));
  return [transfer = Transfer{.bytes = shape.bytes}, offset](Wave& wave, Effects& effects) {
    Access access(transfer, wave.state.exec());
    aim_at_lds(access, offset, DataUse::Unmapped, wave, effects.lds);
  };
}

/// Memory holds nothing that is known, so only an exchange between lanes has a known result.
Operation accessing(Operation operation, const RegisterUse& use, bool exchanges, Operation aim) {
  return [operation = std::move(operation), use, exchanges, aim = std::move(aim)](Wave& wave, Effects& effects) {
    effects.addresses_unknown = !knows(wave, use.address);
    if (effects.addresses_unknown) {
      effects.footprint.count = 0;
      effects.lds.active = wave.state.exec();
      if (aim && wave.snippet.known[kM0]) aim(wave, effects);
    } else {
      operation(wave, effects);
    }
    set_known(wave, use.writes, exchanges && knows(wave, use.reads));
  };
}

/// A branch whose condition is unknown is not taken. Nor is a jump backwards after that, which might never end.
Operation branching(Operation operation, const RegisterUse& use, Flow flow, bool backwards) {
  return [operation = std::move(operation), use, flow, backwards](Wave& wave, Effects& effects) {
    const bool endless = flow == Flow::Jump && backwards && std::exchange(wave.snippet.guessed_branch, false);
    if (knows(wave, use.reads) && !endless) {
      operation(wave, effects);
      return set_known(wave, use.writes, true);
    }
    wave.workgroup->notes->guessed_branches.insert(wave.current);
    wave.snippet.guessed_branch = !endless;
    if (flow == Flow::ComputedJump) wave.next = kNoInstruction;
  };
}

bool another_trip(Wave& wave, std::uint32_t trips) {
  wave.snippet.trips = (wave.snippet.trips + 1) % trips;
  return wave.snippet.trips != 0;
}

/// The backward branch that spans the most instructions.
InstructionIndex main_loop_end(const std::vector<Instruction>& instructions) {
  InstructionIndex end = kNoInstruction;
  for (InstructionIndex index = 0; index < instructions.size(); ++index) {
    const InstructionIndex target = instructions[index].branch_target;
    if (target > index || flow_of(instructions[index]) == Flow::Call) continue;
    if (end == kNoInstruction || index - target >= end - instructions[end].branch_target) end = index;
  }
  return end;
}

void count_loop(std::vector<Operation>& operations, const std::vector<Instruction>& instructions, InstructionIndex end,
                std::uint32_t trips) {
  const InstructionIndex start = instructions[end].branch_target;
  for (InstructionIndex index = start; index < end; ++index) {
    const bool leaves = flow_of(instructions[index]) == Flow::Branch && instructions[index].branch_target > end;
    if (leaves) operations[index] = {};
  }
  operations[end] = [start, trips](Wave& wave, Effects& effects) {
    if (another_trip(wave, trips)) jump(start, wave, effects);
  };
}

}  // namespace

void adapt_to_snippet(std::vector<Operation>& operations, const FlowGraph& graph, const Slice& slice,
                      std::uint32_t trips) {
  const Program& program = graph.program();
  const std::vector<Instruction>& instructions = program.instructions;
  for (InstructionIndex index = 0; index < instructions.size(); ++index) {
    Operation& operation = operations[index];
    const Instruction& instruction = instructions[index];
    const TimingClass timing = timing_class(instruction, program.target);
    const Unit unit = timing.unit;
    if (!operation) continue;
    if (unit == Unit::Branch) {
      operation =
          branching(std::move(operation), graph.use(index), flow_of(instruction), instruction.branch_target <= index);
    } else if (unit == Unit::Lds || unit == Unit::Vmem || unit == Unit::Smem) {
      operation =
          accessing(std::move(operation), graph.use(index), is_lane_exchange(instruction) && slice.needed[index],
                    lds_destination(instruction, timing.memory));
    } else {
      operation = computing(std::move(operation), graph.use(index));
    }
  }

  const InstructionIndex loop_end = main_loop_end(instructions);
  const bool repeats_whole = trips > 0 && loop_end == kNoInstruction;
  if (trips > 0 && !repeats_whole) count_loop(operations, instructions, loop_end, trips);

  // Trips of a whole text end before a closing s_endpgm.
  const auto count = static_cast<InstructionIndex>(instructions.size());
  const InstructionIndex last = count > 1 && flow_of(instructions.back()) == Flow::End ? count - 2 : count - 1;
  operations[last] = [operation = std::move(operations[last]), last, count, entry = program.entry,
                      whole_trips = repeats_whole ? trips : 1](Wave& wave, Effects& effects) {
    if (operation) operation(wave, effects);
    if (wave.next != last + 1) return;
    if (whole_trips > 1 && another_trip(wave, whole_trips)) wave.next = entry;
    if (wave.next == count) wave.next = kNoInstruction;
  };
}

}  // namespace cdnasim
