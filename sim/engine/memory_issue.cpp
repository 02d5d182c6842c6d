// What LDS, vector memory and scalar memory instructions set in motion when they issue.
#include <algorithm>

#include "sim/engine/compute_unit.h"

namespace cdnasim {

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

void ComputeUnit::issue_vector_memory(Wave& wave, const TimedOp& op, Cycle now) {
  const Effects& effects = context_->effects;
  if (effects.flat_reached_lds) return issue_lds(wave, op, now);
  const MemoryValues& values = context_->launch.machine.memory;
  const MemoryShape& shape = op.timing.memory;
  const bool has_addresses = op.timing.kind == TimingKind::Vmem;
  const bool known = has_addresses && !effects.addresses_unknown;
  std::span<const LineTouch> lines = context_->tally.add_lines(wave.next, op.timing, effects);
  VectorMemory::Access access{.issued = now,
                              .op = shape.op,
                              .policy = shape.policy,
                              .cycles = VectorMemory::address_cycles(values.l1, shape.bytes, lines)};
  first_simd_ = wave.simd;
  if (!has_addresses) access.assumed_latency = values.l2.latency;
  if (has_addresses && !known) unknown_.assume(shape, access);
  wave.spin.note_access(wave.executed, shape.op == MemoryOp::Store);

  note_issue(wave, now, access.cycles);
  if (wave.recorder != nullptr && known) wave.recorder->note_footprint(effects.footprint);
  const Cycle done = effects.latency >= 0 ? now + effects.latency : kNever;
  access.counters = {&count(wave.vmcnt, wave, done), shape.flat ? &count(wave.lgkmcnt, wave, done) : nullptr};
  if (done != kNever) {
    // Its time is given, but it still takes its turn in the address unit.
    access.counters = {};
    access.assumed_misses = 0;
    access.queued = static_cast<int>(effects.queued);
    lines = {};
  }
  memory_.send(access, lines);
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
  if (shape.bytes > 0 && !known) {
    done = std::max(done, unknown_.scalar_arrival(context_->launch.source.program().instructions[wave.next], now));
  }
  if (!known) return;
  const auto lines = effects.footprint.touches();
  for (const LineTouch touch : lines)
    done = std::max(done, caches_->scalar.access(touch.line(), now, shape.op, shape.policy));
  if (done == kNever) caches_->waiting.push_back({&done, lines.front().line(), lines.back().line()});
}

void ComputeUnit::touch(const TimingClass& timing, std::span<const LineTouch> lines, LineRequests& requests) {
  const MemoryShape& shape = timing.memory;
  if (timing.unit == Unit::Vmem) return memory_.touch(shape.op, shape.policy, lines, requests);
  for (const LineTouch touch : lines) caches_->scalar.touch(touch.line(), shape.op, shape.policy, requests);
}

}  // namespace cdnasim
