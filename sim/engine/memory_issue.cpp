// What LDS, vector memory and scalar memory instructions set in motion when they issue.
#include <algorithm>

#include "sim/engine/compute_unit.h"

namespace cdnasim {
namespace {

LineTouch scalar_line_of(const Instruction& load) {
  if (load.operands.size() < 3) return LineTouch::whole(0);
  return LineTouch::whole((static_cast<std::uint64_t>(load.operands[1].index) << 24) +
                          static_cast<std::uint32_t>(load.operands[2].integer + load.modifier("offset")));
}

}  // namespace

Cycle& ComputeUnit::count(WaitCounter& counter, Wave& wave, Cycle done) {
  Cycle& entry = counter.add({done, wave.next, static_cast<std::uint32_t>(wave.executed)}).done;
  if (wave.recorder != nullptr) wave.recorder->note_completion(&entry);
  return entry;
}

void ComputeUnit::issue_lds(Wave& wave, const TimedOp& op, Cycle now) {
  Effects& effects = context_->effects;
  const LdsOpcode& opcode = op.timing.lds;
  const bool known = opcode.addresses > 0 && !effects.addresses_unknown;
  const LdsCost cost =
      context_->tally.add_lds(context_->launch.machine, {wave.next, wave.workgroup->number, wave.index}, opcode,
                              effects, context_->lds_costs, wave.recorder != nullptr);
  wave.spin.note_access(wave.executed, opcode.dwords_returned == 0);

  note_issue(wave, now, cost.cycles());
  if (wave.recorder != nullptr && known && !effects.flat_reached_lds)
    wave.recorder->note_lds(effects.lds, opcode.addresses);
  const Cycle done = lds_.send(wave.simd, opcode, cost.cycles(), now);
  count(wave.lgkmcnt, wave, done);
  if (effects.flat_reached_lds) count(wave.vmcnt, wave, done);
}

CachePolicy ComputeUnit::policy_of(const MemoryShape& shape, std::span<const LineTouch> lines) const {
  CachePolicy policy = shape.policy;
  if (!lines.empty() && context_->launch.dispatch.host_memory.contains(lines.front().address()))
    policy.home = Home::Host;
  policy.partial = shape.op == MemoryOp::Store && is_sparse(lines, shape.bytes);
  return policy;
}

/// An access whose addresses are unknown is taken to be dense, and to follow on from the last. Unless the source
/// says otherwise, streaming loads come from HBM, and scratch, which the wave itself wrote, from L2.
void ComputeUnit::invent_lines(const MemoryShape& shape, VectorMemory::Access& access) {
  Effects& effects = context_->effects;
  access.policy.home = shape.scratch ? Home::L2 : shape.policy.nt ? Home::Hbm : Home::Llc;
  if (effects.assumed_home != Home::ByTags) access.policy.home = effects.assumed_home;
  const std::uint64_t region = context_->xcd * context_->launch.machine.device.cus_per_xcd + index_;
  effects.footprint.count = divide_up(shape.bytes * kLanes, kLineBytes);
  for (LineTouch& touch : std::span(effects.footprint.lines).first(effects.footprint.count))
    touch = {Line{(region << 32) + invented_lines_++}, LineTouch::kBothHalves};
}

void ComputeUnit::issue_vector_memory(Wave& wave, const TimedOp& op, Cycle now) {
  const Effects& effects = context_->effects;
  if (effects.flat_reached_lds) return issue_lds(wave, op, now);
  const MemoryShape& shape = op.timing.memory;
  const bool has_addresses = op.timing.kind == TimingKind::Vmem;
  const bool known = has_addresses && !effects.addresses_unknown;
  std::span<const LineTouch> lines = context_->tally.add_lines(wave.next, op.timing, effects);
  VectorMemory::Access access{
      .issued = now,
      .op = shape.fence != Fence::None ? MemoryOp::Store : shape.op,
      .policy = policy_of(shape, lines),
      .fence = shape.fence,
      .sender = wave.number,
      .cycles = VectorMemory::address_cycles(context_->launch.machine.memory.l1, shape.bytes, lines)};
  first_simd_ = wave.simd;
  const auto& requesters = known ? context_->traffic.add(wave.next, lines) : VectorMemory::kNoRequesters;
  if (!lines.empty() && shape.op == MemoryOp::Load) access.requester = requesters.front();
  if (has_addresses && !known) {
    invent_lines(shape, access);
    lines = effects.footprint.touches();
  }
  wave.spin.note_access(wave.executed, shape.op == MemoryOp::Store);

  note_issue(wave, now, access.cycles);
  if (wave.recorder != nullptr && known) wave.recorder->note_footprint(effects.footprint);
  Cycle done = effects.latency >= 0 ? now + effects.latency : kNever;
  if (effects.unawaited) done = now;
  access.counters = {&count(wave.vmcnt, wave, done), shape.flat ? &count(wave.lgkmcnt, wave, done) : nullptr};
  if (done != kNever) access.counters = {};
  if (effects.latency >= 0) {
    // Its time is given, but it still takes its turn in the address unit, and its room in the L1.
    access.requester = {};
    access.fence = Fence::None;
    access.cycles += static_cast<int>(effects.address_delay);
    access.latency = static_cast<int>(std::min(effects.answered, VectorMemory::kLongestGiven));
  }
  memory_.send(access, lines, requesters);
}

void ComputeUnit::issue_scalar_memory(Wave& wave, const TimedOp& op, Cycle now) {
  const Effects& effects = context_->effects;
  const MemoryShape& shape = op.timing.memory;
  const bool known = shape.bytes > 0 && !effects.addresses_unknown;
  wave.spin.note_access(wave.executed, false);
  note_issue(wave, now, 0);
  if (wave.recorder != nullptr && known) wave.recorder->note_footprint(effects.footprint);
  if (effects.latency >= 0) {
    count(wave.lgkmcnt, wave, now + effects.latency);
    return;
  }
  Cycle& done = count(wave.lgkmcnt, wave, now + context_->launch.machine.memory.scalar_cache.latency);
  if (shape.bytes == 0) return;
  // With unknown addresses, loads with one base register and offsets in the same line share that line.
  const Instruction& instruction = context_->launch.source.program().instructions[wave.next];
  const LineTouch invented = known ? LineTouch{} : scalar_line_of(instruction);
  const auto lines = known ? effects.footprint.touches() : std::span(&invented, 1);
  CachePolicy policy = policy_of(shape, lines);
  if (!known) policy.home = Home::Llc;
  const auto& requesters = known ? context_->traffic.add(wave.next, lines) : VectorMemory::kNoRequesters;
  for (std::size_t i = 0; i < lines.size(); ++i)
    done = std::max(done, caches_->scalar.access(lines[i], now, shape.op, policy, requesters[i]));
  if (done == kNever) caches_->waiting.push_back({&done, lines.front(), lines.back()});
}

void ComputeUnit::touch(InstructionIndex instruction, std::span<const LineTouch> lines, LineRequests& requests) {
  const TimingClass& timing = ops_[instruction].timing;
  const MemoryShape& shape = timing.memory;
  const CachePolicy policy = policy_of(shape, lines);
  const VectorMemory::Requesters& requesters = context_->traffic.add(instruction, lines);
  if (timing.unit == Unit::Vmem) return memory_.touch(shape.op, policy, lines, requesters, requests);
  for (std::size_t i = 0; i < lines.size(); ++i)
    caches_->scalar.touch(lines[i], shape.op, policy, requesters[i], requests);
}

}  // namespace cdnasim
