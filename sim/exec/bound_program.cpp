#include "sim/exec/bound_program.h"

#include <algorithm>
#include <optional>
#include <set>

#include "sim/exec/alu/alu.h"
#include "sim/exec/control.h"
#include "sim/exec/matrix/matrix.h"
#include "sim/exec/memory/global_wave_sync.h"
#include "sim/exec/memory/memory.h"
#include "sim/exec/patterns/shortcuts.h"
#include "sim/exec/snippet.h"
#include "sim/exec/start/launch_fit.h"
#include "sim/isa/mnemonic.h"
#include "sim/support/error.h"

namespace cdnasim {
namespace {

/// A run that has had to start again for this many stores stops trying to save work.
constexpr std::size_t kMostNeededStores = 32;

Operation bind_memory(const Instruction& instruction, Unit unit, DataUse use, bool computes, DeviceClock clock) {
  if (unit == Unit::Smem) return bind_scalar_memory(instruction, use, clock);
  if (Operation synchronizing = bind_global_wave_sync(instruction)) return synchronizing;
  Operation operation =
      unit == Unit::Lds ? bind_lds_permute(instruction, computes) : bind_flat_memory(instruction, use);
  if (operation) return operation;
  return unit == Unit::Lds ? bind_lds(instruction, use) : bind_buffer_memory(instruction, use);
}

bool uses_memory(Unit unit) { return unit == Unit::Lds || unit == Unit::Vmem || unit == Unit::Smem; }

bool is_vector(Unit unit) {
  return unit == Unit::Valu || unit == Unit::Mfma || unit == Unit::Lds || unit == Unit::Vmem;
}

struct Binding {
  DataUse use = DataUse::Moved;
  bool computes = true;
  const FlowGraph* graph = nullptr;
  DeviceClock clock;
  std::uint64_t image_base = 0;
};

/// Nothing if the instruction has no semantics; an empty operation if it has nothing to do.
std::optional<Operation> operation_for(const Instruction& instruction, Target target, const Binding& binding) {
  const Unit unit = timing_class(instruction, target).unit;
  if (uses_memory(unit)) {
    Operation operation = bind_memory(instruction, unit, binding.use, binding.computes, binding.clock);
    return operation ? std::optional(std::move(operation)) : std::nullopt;
  }
  if (only_takes_time(instruction)) return Operation{};
  if (Operation control = bind_control(instruction, binding.image_base, binding.graph)) return control;
  Computation computation = unit == Unit::Mfma ? bind_matrix(instruction, target) : bind_alu(instruction, target);
  if (!computation) return std::nullopt;
  if (!binding.computes) return Operation{};
  return [computation = std::move(computation)](Wave& wave, Effects&) { computation(wave.state); };
}

void refuse(Wave& wave, Effects&) {
  wave.fault("unsupported instruction " + wave.workgroup->program->instructions[wave.current].mnemonic);
}

/// The ALU refuses some modes, and does not know where it is.
Operation locating_faults(Operation operation) {
  return [operation = std::move(operation)](Wave& wave, Effects& effects) {
    try {
      operation(wave, effects);
    } catch (const KernelFault& fault) {
      wave.fault(fault.what());
    }
  };
}

Operation unless_skipped(Operation operation) {
  return [operation = std::move(operation)](Wave& wave, Effects& effects) {
    if ((wave.state.mode & kVectorSkipBit) == 0) return operation(wave, effects);
    effects.footprint.count = 0;
    effects.lds.active = 0;
  };
}

Operation landing_late(Operation operation, const TimingClass& timing) {
  const bool ends = timing.kind == TimingKind::End;
  if (!ends && timing.kind != TimingKind::WaitCount && !uses_memory(timing.unit)) return operation;
  return [operation = std::move(operation), timing, ends](Wave& wave, Effects& effects) {
    if (uses_memory(timing.unit)) {
      wave.late->begin(timing, wave);
    } else {
      wave.late->wait(ends ? 0 : timing.vmcnt, ends ? 0 : timing.lgkmcnt, wave);
    }
    if (operation) operation(wave, effects);
  };
}

/// A clock, or what another workgroup may have written during the launch.
bool reads_outside_its_workgroup(const Instruction& instruction, const TimingClass& timing) {
  if (instruction.mnemonic == "s_memtime" || instruction.mnemonic == "s_memrealtime") return true;
  const MemoryShape& memory = timing.memory;
  if (memory.op == MemoryOp::Atomic) return memory.policy.sc0;
  return memory.op == MemoryOp::Load && (timing.unit == Unit::Smem ? memory.policy.sc0 : memory.policy.sc1);
}

bool gives_up_slicing(const Program& program, const std::vector<InstructionIndex>& needed_stores) {
  return needed_stores.size() > kMostNeededStores || std::ranges::any_of(needed_stores, [&](InstructionIndex index) {
           return flow_of(program.instructions.at(index)) != Flow::Next;
         });
}

}  // namespace

BoundProgram::BoundProgram(const Program& program, const Launch& launch, const ExecutorOptions& options)
    : program_(&program),
      graph_(program),
      slice_(find_slice(graph_, threads_of(launch) % kLanes == 0, options.needed_stores)),
      gave_up_(has_unfollowed_state(program) || gives_up_slicing(program, options.needed_stores)),
      everything_(options.values || options.landing == LoadLanding::Latest || gave_up_),
      registers_(used_registers()) {
  const bool may_skip = std::ranges::count(program.instructions, "s_setvskip", &Instruction::mnemonic) > 0;
  shares_patterns_ =
      options.engine_only && !everything_ && !may_skip && program.descriptor.present && !indexes_registers(program);
  std::vector<InstructionIndex> unsupported;
  for (InstructionIndex index = 0; index < program.instructions.size(); ++index) {
    std::optional<Operation> bound = bind(index, options);
    if (!bound) unsupported.push_back(index);
    Operation operation = std::move(bound).value_or(Operation{});
    const TimingClass timing = timing_class(program.instructions[index], program.target);
    if (operation && graph_.use(index).writes[kModeBit]) operation = locating_faults(std::move(operation));
    if (operation && may_skip && is_vector(timing.unit)) operation = unless_skipped(std::move(operation));
    if (options.landing == LoadLanding::Latest) operation = landing_late(std::move(operation), timing);
    operations_.push_back(std::move(operation));
  }
  if (program.descriptor.present) {
    guard_ends();
  } else {
    adapt_to_snippet(operations_, graph_, slice_, launch.trips);
  }
  for (const InstructionIndex index : unsupported) operations_[index] = refuse;
}

std::optional<Operation> BoundProgram::bind(InstructionIndex index, const ExecutorOptions& options) const {
  const bool needed = slice_.needed[index];
  Binding binding{.use = needed ? DataUse::TimingRelevant : (everything_ ? DataUse::Moved : DataUse::Skipped),
                  .computes = needed || everything_,
                  .graph = everything_ ? nullptr : &graph_,
                  .clock = {options.clock_mhz, options.start_us},
                  .image_base = program_->image_base};
  if (!program_->descriptor.present) binding.use = DataUse::Unmapped;
  const auto stand_in = everything_ ? slice_.stand_ins.end() : slice_.stand_ins.find(index);
  const Instruction& instruction =
      stand_in != slice_.stand_ins.end() ? stand_in->second : program_->instructions[index];
  std::optional<Operation> operation = operation_for(registers_.renumbered(instruction), program_->target, binding);
  const Unit unit = timing_class(instruction, program_->target).unit;
  // Accesses that move no data use only their addresses, and look for patterns themselves.
  if (!shares_patterns_ || !operation || !*operation || !is_vector(unit) || !(needed || is_lane_exchange(instruction)))
    return operation;
  return keeping_patterns(std::move(*operation), instruction, unit == Unit::Valu, register_use(instruction),
                          registers_);
}

/// Code that has no instruction after it must not run on.
void BoundProgram::guard_ends() {
  const std::vector<Instruction>& instructions = program_->instructions;
  for (InstructionIndex index = 0; index < instructions.size(); ++index) {
    const Instruction& instruction = instructions[index];
    if (index + 1 < instructions.size() && instructions[index + 1].address <= instruction.address + instruction.size)
      continue;
    operations_[index] = [operation = std::move(operations_[index])](Wave& wave, Effects& effects) {
      effects.branch_taken = false;
      if (operation) operation(wave, effects);
      if (wave.next == wave.current + 1 && !effects.branch_taken) wave.fault("the code ends here without s_endpgm");
    };
  }
}

RegisterSet BoundProgram::used_registers() const {
  const bool indexes = indexes_registers(*program_);
  const bool keeps_numbers = everything_ || indexes || !program_->descriptor.present;
  RegisterSet used;
  used.set(kFirstVectorBit);
  for (InstructionIndex index = 0; index < program_->instructions.size(); ++index) {
    used |= graph_.use(index).address;
    if (!keeps_numbers && !slice_.needed[index]) continue;
    for (const Operand& operand : program_->instructions[index].operands) used |= registers_of(operand);
  }
  if (indexes) used.set(kFirstVectorBit + kFirstAgpr - 1);
  for (int index = kVectorRegisters - 1; index > 0 && keeps_numbers; --index) {
    if (used[kFirstVectorBit + index] && index != kFirstAgpr) used.set(kFirstVectorBit + index - 1);
  }
  return used;
}

BoundProgram::Keeping BoundProgram::keeping(std::initializer_list<std::string_view> families) const {
  if (!program_->descriptor.present) return Keeping::Nothing;
  if (everything_) return Keeping::Data;
  for (InstructionIndex index = 0; index < program_->instructions.size(); ++index) {
    const Instruction& instruction = program_->instructions[index];
    if (slice_.needed[index] && in_family(instruction.mnemonic, families) && !is_lane_exchange(instruction))
      return Keeping::DataAndPoison;
  }
  return Keeping::Nothing;
}

std::vector<int> BoundProgram::zeroed_vectors() const {
  return registers_.slots(everything_ ? ~RegisterSet() : slice_.needed_at_entry);
}

RegisterSet BoundProgram::timing_relevant_writes() const {
  RegisterSet written;
  for (InstructionIndex index = 0; index < program_->instructions.size(); ++index) {
    if (slice_.needed[index]) written |= graph_.use(index).writes;
  }
  return written;
}

std::vector<int> BoundProgram::timing_relevant_vectors() const { return registers_.slots(timing_relevant_writes()); }

std::vector<int> BoundProgram::timing_relevant_scalars() const {
  std::vector<int> scalars;
  for_each_register(timing_relevant_writes(), [&](int bit) {
    if (bit < kScalarRegisters) scalars.push_back(bit);
  });
  return scalars;
}

std::vector<InstructionIndex> BoundProgram::stops(bool passing_over) const {
  std::vector<InstructionIndex> stops(operations_.size());
  for (InstructionIndex index = stops.size(); index-- > 0;) {
    const bool passed = passing_over && !operations_[index] && index + 1 < stops.size();
    stops[index] = passed ? stops[index + 1] : index;
  }
  return stops;
}

std::vector<Lookahead> BoundProgram::lookahead() const {
  std::vector<Lookahead> own(operations_.size());
  for (InstructionIndex index = 0; index < own.size(); ++index) {
    const RegisterUse& use = graph_.use(index);
    const RegisterSet touched = everything_ || slice_.needed[index] ? use.reads | use.writes : use.address;
    for_each_register(touched, [&](int bit) {
      if (bit < kScalarRegisters) own[index].scalar_lines |= 1 << bit / Lookahead::kScalarsPerLine;
      if (is_vector_bit(bit)) own[index].add_vector(registers_.slot(bit - kFirstVectorBit));
    });
  }
  return look_ahead(*program_, own);
}

std::vector<NextRegisters> BoundProgram::next_registers() const {
  std::vector<std::vector<int>> used(everything_ ? operations_.size() : 0);
  for (InstructionIndex index = 0; index < used.size(); ++index)
    used[index] = registers_.slots(graph_.use(index).reads | graph_.use(index).writes);
  return find_next_registers(used);
}

std::vector<bool> BoundProgram::reads_memory() const {
  std::vector<bool> reads;
  for (InstructionIndex index = 0; const Instruction& instruction : program_->instructions) {
    const bool moves_data = slice_.needed[index++] || everything_;
    reads.push_back(is_global_wave_sync(instruction) ||
                    (moves_data && timing_class(instruction, program_->target).unit == Unit::Vmem));
  }
  return reads;
}

std::vector<bool> BoundProgram::depends_on_timing() const {
  std::vector<bool> depends;
  for (InstructionIndex index = 0; const Instruction& instruction : program_->instructions) {
    const TimingClass timing = timing_class(instruction, program_->target);
    const bool timing_relevant = slice_.needed[index++];
    // After an invalidation, plain loads see what others have written too, and a write-back depends on what is dirty.
    depends.push_back(timing.kind == TimingKind::Sleep || timing.kind == TimingKind::CacheControl ||
                      is_global_wave_sync(instruction) ||
                      (timing_relevant && reads_outside_its_workgroup(instruction, timing)));
  }
  return depends;
}

std::vector<InstructionIndex> BoundProgram::assumed_finite() const {
  if (everything_) return {};
  std::vector<InstructionIndex> comparisons;
  comparisons.reserve(slice_.stand_ins.size());
  for (const auto& [index, stand_in] : slice_.stand_ins) comparisons.push_back(index);
  return comparisons;
}

std::vector<std::string> unsupported_mnemonics(const Program& program) {
  std::set<std::string> unsupported;
  std::set<std::string_view> seen;
  for (const Instruction& instruction : program.instructions) {
    if (!seen.insert(instruction.text).second) continue;
    if (!operation_for(instruction, program.target, {})) unsupported.insert(instruction.mnemonic);
  }
  return {unsupported.begin(), unsupported.end()};
}

}  // namespace cdnasim
