#include "sim/engine/issue_rules.h"

#include <algorithm>
#include <utility>

#include "model/lds/lds_pipe.h"
#include "model/machine/machine.h"
#include "sim/isa/register_use.h"

namespace cdnasim {
namespace {

constexpr std::array<Port, kUnits> kPortOfUnit{Port::Vector, Port::Vector, Port::Scalar, Port::Scalar,
                                               Port::Lds,    Port::Vmem,   Port::Branch, Port::None};

constexpr std::array<Form, kUnits> kFormOfUnit{Form::Valu, Form::Mfma, Form::Salu, Form::Shared,
                                               Form::Lds,  Form::Vmem, Form::Any,  Form::Any};

struct Interlock {
  Producer earlier;
  Unit later;
  int CoreValues::Issue::* cycles;
};

constexpr Interlock kInterlocks[] = {
    {Producer::Valu, Unit::Lds, &CoreValues::Issue::valu_to_memory},
    {Producer::Valu, Unit::Vmem, &CoreValues::Issue::valu_to_memory},
    {Producer::ValuWritingScalar, Unit::Lds, &CoreValues::Issue::valu_to_memory},
    {Producer::ValuWritingScalar, Unit::Vmem, &CoreValues::Issue::valu_to_memory},
    {Producer::ValuWritingScalar, Unit::Salu, &CoreValues::Issue::valu_to_salu},
    {Producer::ValuWritingScalar, Unit::Smem, &CoreValues::Issue::valu_to_salu},
    {Producer::ValuWritingScalar, Unit::Branch, &CoreValues::Issue::valu_to_branch},
    {Producer::Salu, Unit::Branch, &CoreValues::Issue::salu_to_branch},
    {Producer::Salu, Unit::Vmem, &CoreValues::Issue::salu_to_vmem},
};

std::uint16_t in_slots(Cycle cycles) { return std::min<Cycle>(round_up(cycles, kIssueSlot), 0xFFFC); }

int valu_cycles(const CoreValues::Valu& valu, TimingKind kind) {
  switch (kind) {
    case TimingKind::ValuSlow: return valu.slow;
    case TimingKind::Transcendental: return valu.transcendental;
    case TimingKind::Transcendental64: return valu.transcendental_f64;
    default: return kIssueSlot;
  }
}

/// Each pipe has a bit for instructions without a scalar source and one for those with: a slot has one scalar read.
void apply_pairing_rules(TimedOp& op) {
  constexpr int kMain = 1;
  constexpr int kSecond = 2;
  constexpr int kWithScalar = 2;  // A shift.
  struct Pipes {
    int leaves, runs_in;
  };
  constexpr std::array<Pipes, 5> kPipesOfPairing{
      {{0, 0}, {0, kMain}, {kSecond, kMain}, {kSecond, kMain | kSecond}, {kMain, kMain | kSecond}}};
  const auto [leaves, runs_in] = kPipesOfPairing[static_cast<int>(op.timing.pairing)];
  op.leaves = op.timing.reads_scalar ? leaves : leaves | leaves << kWithScalar;
  op.joins = op.timing.reads_scalar ? runs_in << kWithScalar : runs_in;
}

void apply_valu_rules(const CoreValues::Valu& valu, TimedOp& op) {
  const TimingKind kind = op.timing.kind;
  op.busy = op.hold = op.port_cycles = in_slots(valu_cycles(valu, kind));
  op.producer = op.timing.writes_scalar ? Producer::ValuWritingScalar : Producer::Valu;
  op.follower = kind == TimingKind::PackedF32 ? Follower::PackedF32 : Follower::Valu;
  if (valu.pairs) apply_pairing_rules(op);
}

void apply_mfma_rules(const CoreValues::Mfma& mfma, TimedOp& op) {
  const MfmaShape& shape = op.timing.mfma;
  op.follower = Follower::Mfma;
  op.busy = in_slots(shape.passes * mfma.pass);
  if (shape.scaled) {
    op.hold = in_slots(mfma.scaled_hold);
    op.lead = in_slots(mfma.scaled_lead);
  }

  int valu_block = (shape.double_rate ? mfma.wide_valu_block : mfma.valu_block) * (shape.sparse ? 2 : 1);
  if (shape.pipe != MfmaShape::Pipe::Xdl) valu_block = op.busy;
  const auto block = [&](Follower follower, int cycles) { op.blocks[static_cast<int>(follower)] = in_slots(cycles); };
  block(Follower::Valu, std::min<int>(valu_block, op.busy));
  block(Follower::PackedF32, op.busy + mfma.packed_gap);
  block(Follower::Mfma, op.busy);
  block(Follower::Memory, shape.double_rate ? mfma.wide_memory_block : 0);
}

bool depends_on(const Instruction& instruction, const Instruction* previous) {
  return previous != nullptr && (register_use(instruction).reads & register_use(*previous).writes).any();
}

TimedOp timed_op(const CoreValues& core, const Instruction& instruction, Target target) {
  TimedOp op{.timing = timing_class(instruction, target)};
  const Unit unit = op.timing.unit;
  op.port = kPortOfUnit[static_cast<int>(unit)];
  op.form = op.timing.kind == TimingKind::WaitCount ? Form::Wait : kFormOfUnit[static_cast<int>(unit)];
  op.seen_outside = unit == Unit::Smem || op.timing.memory.op != MemoryOp::Load || op.timing.memory.policy.sc1;
  if (op.timing.kind == TimingKind::Barrier || op.timing.kind == TimingKind::SetPriority ||
      op.timing.kind == TimingKind::End || op.timing.kind == TimingKind::Message)
    op.form = Form::Shared;
  op.writes_exec = writes_exec(instruction);
  op.block = instruction.address / core.fetch.block_bytes;
  op.straddles = static_cast<int>(instruction.address % core.fetch.block_bytes) + std::min(instruction.size, 8) >
                 core.fetch.block_bytes;
  for (const Interlock& rule : kInterlocks) {
    if (rule.later == unit) op.after[static_cast<int>(rule.earlier)] = in_slots(core.issue.*rule.cycles);
  }
  if (unit == Unit::Valu) apply_valu_rules(core.valu, op);
  if (unit == Unit::Mfma) apply_mfma_rules(core.mfma, op);
  if (unit == Unit::Lds || unit == Unit::Vmem) op.follower = Follower::Memory;
  if (unit == Unit::Lds) op.hold = op.port_cycles = in_slots(LdsPipe::send_cycles(core.lds, op.timing.lds));
  if (unit == Unit::Salu) {
    op.producer = Producer::Salu;
    op.busy = kIssueSlot;
  }
  if (op.timing.kind == TimingKind::Nop) op.hold = in_slots(kIssueSlot * (op.timing.immediate + 1));
  if (op.timing.kind == TimingKind::Sleep) op.hold = in_slots(std::max(1, op.timing.immediate * core.issue.sleep));
  if (op.port == Port::None) op.port_cycles = 0;
  return op;
}

}  // namespace

std::vector<TimedOp> apply_issue_rules(const Machine& machine, const Program& program) {
  std::vector<TimedOp> ops;
  ops.reserve(program.instructions.size());
  for (const Instruction* previous = nullptr; const Instruction& instruction : program.instructions) {
    TimedOp& op = ops.emplace_back(timed_op(machine.core, instruction, program.target));
    op.code_line = Line{(program.image_base + instruction.address) / kLineBytes};
    if (previous != nullptr) op.line_number = (&op)[-1].line_number + ((&op)[-1].code_line != op.code_line ? 1 : 0);
    auto& after_salu = op.after[static_cast<int>(Producer::Salu)];
    if (after_salu > 0 && !depends_on(instruction, previous)) after_salu = 0;
    op.interlocked = op.after != decltype(op.after){};
    previous = &instruction;
  }
  return ops;
}

/// The shortest way through the code, as if nothing stalled. Each pass follows it over one more backward branch.
void find_times_to_end(const Program& program, std::vector<TimedOp>& ops) {
  constexpr int kFarEnough = 2048;
  for (TimedOp& op : ops) op.to_end = kFarEnough;
  for (bool shortened = true; std::exchange(shortened, false);) {
    for (std::size_t index = ops.size(); index-- > 0;) {
      const TimingKind kind = ops[index].timing.kind;
      const InstructionIndex target = program.instructions[index].branch_target;
      const bool may_end = kind == TimingKind::End || kind == TimingKind::Message || index + 1 == ops.size() ||
                           (kind == TimingKind::Branch && target >= ops.size());
      const int to_end =
          may_end ? 0
                  : kIssueSlot + std::min(ops[index + 1].to_end, ops[target < ops.size() ? target : index + 1].to_end);
      shortened |= to_end < ops[index].to_end;
      ops[index].to_end = std::min<int>(to_end, ops[index].to_end);
    }
  }
}

}  // namespace cdnasim
