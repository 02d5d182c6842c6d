#include "sim/tools/check/workgroup_run.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/support/text.h"

namespace cdnasim::check {
namespace {

/// Waves take turns of this many instructions, so that one that spins on LDS lets the others go on.
constexpr int kTurn = 4096;
constexpr int kPollsBeforeYielding = 256;
constexpr std::size_t kMaxHistory = 8'000'000;

Placement placement_of(const Machine& machine, std::uint64_t workgroup, int waves) {
  Placement placement{.xcd = static_cast<int>(workgroup % machine.device.xcds)};
  for (int wave = 0; wave < waves; ++wave) placement.waves.push_back({wave % kSimdsPerCu, wave / kSimdsPerCu});
  return placement;
}

bool is_scoped(const InstructionFacts& facts) {
  const MemoryShape& memory = facts.timing.memory;
  return memory.op == MemoryOp::Atomic || memory.policy.sc0 || memory.policy.sc1 || facts.instruction->has("glc");
}

}  // namespace

WorkgroupRun::WorkgroupRun(Session& session, std::uint64_t workgroup, bool checked)
    : session_(session), workgroup_(workgroup), checking_(checked) {
  const Machine& machine = *session.job.machine;
  const WorkgroupResources resources = session.executor->dispatch().resources;
  stream_ = session.executor->start(workgroup, placement_of(machine, workgroup, resources.waves));
  for (int index = 0; index < resources.waves; ++index) {
    WaveStream& wave = stream_->wave(index);
    waves_.push_back({.stream = &wave, .next = wave.first()});
  }
  if (!checked) return;

  histories_.resize(resources.waves);
  for (int index = 0; index < resources.waves; ++index) {
    registers_.emplace_back(histories_[index], session.races, workgroup, index);
  }
  const bool sized = session.job.program->descriptor.present;
  const int lds_bytes = sized ? round_up(resources.lds_bytes, machine.lds.granule) : machine.lds.size;
  lds_ = std::make_unique<LdsShadow>(session.facts, histories_, lds_bytes, session.has_values);
}

bool WorkgroupRun::advance() {
  while (true) {
    for (int index = 0; index < std::ssize(waves_); ++index) {
      for (int turn = 0; turn < kTurn && waves_[index].runnable(); ++turn) step(index);
    }
    std::size_t history = 0;
    for (const WaveHistory& wave : histories_) history += wave.size();
    if (checking_ && history > kMaxHistory) {
      checking_ = false;
      session_.too_long = true;
    }

    if (std::ranges::any_of(waves_, &Wave::runnable)) {
      const auto stuck = [](const Wave& wave) { return !wave.runnable() || wave.polls >= kPollsBeforeYielding; };
      if (std::ranges::all_of(waves_, stuck)) return false;
    } else if (std::ranges::none_of(waves_, &Wave::at_barrier)) {
      return true;
    } else {
      for (Wave& wave : waves_) wave.at_barrier = false;
    }
  }
}

void WorkgroupRun::step(int index) {
  Wave& wave = waves_[index];
  const InstructionIndex current = wave.next;
  const InstructionFacts& facts = session_.facts[current];
  if (++wave.instructions > session_.options.max_instructions) {
    throw KernelFault(fmt::format(
        "{}: wave {} of workgroup {} is still running after {} instructions "
        "(--max-instructions)",
        session_.job.program->where(current), index, workgroup_, with_commas(session_.options.max_instructions)));
  }
  ++session_.coverage.wave_instructions;

  const LaneMask lanes = session_.executor->state(*wave.stream).exec();
  effects_.branch_taken = effects_.addresses_unknown = effects_.flat_reached_lds = false;
  effects_.latency = -1;
  effects_.lds.limit = 0;  // Stays so if the address in LDS is unknown.
  wave.next = wave.stream->step(wave.instructions * kIssueSlot, effects_);
  if (facts.timing.unit == Unit::Vmem || facts.timing.unit == Unit::Smem) {
    session_.executor->synchronize();
    watch_polling(wave, facts);
  }
  wave.at_barrier = facts.timing.kind == TimingKind::Barrier;
  if (checking_) observe(index, current, lanes);
}

void WorkgroupRun::watch_polling(Wave& wave, const InstructionFacts& facts) const {
  if (facts.timing.kind == TimingKind::CacheControl) return;
  const std::uint64_t address = effects_.footprint.count > 0 ? effects_.footprint.lines[0].address() : 0;
  const bool polls = is_scoped(facts) && !facts.writes.empty() && address == wave.polled;
  wave.polls = polls ? wave.polls + 1 : 0;
  wave.polled = address;
}

void WorkgroupRun::observe(int wave, InstructionIndex index, LaneMask lanes) {
  const InstructionFacts& facts = session_.facts[index];
  WaveHistory& history = histories_[wave];
  history.advance(index);
  Exits& exits = session_.exits[index];
  (effects_.branch_taken ? exits.jumped : exits.fell_through) = true;

  // A flat instruction is counted where it went, since it completes in order with the others there.
  const bool in_lds = facts.timing.unit == Unit::Lds || effects_.flat_reached_lds;
  std::uint32_t issued = 0;
  if (facts.is_memory()) {
    const bool scalar = facts.timing.unit == Unit::Smem;
    const Queue queue = in_lds ? Queue::Lds : scalar ? Queue::Scalar : Queue::Vmem;
    issued = history.issue(queue, scalar ? kAllLanes : lanes);
  }
  registers_[wave].execute(session_.facts, lanes, issued);
  if (!in_lds) track_ordering(wave, facts, issued);

  if (facts.lds_role == LdsRole::Fill || (in_lds && facts.lds_role != LdsRole::None)) {
    ++session_.coverage.lds_accesses;
    if (effects_.addresses_unknown && effects_.lds.limit == 0) {
      session_.unknown_lds_addresses = true;
    } else {
      const WaveStream& stream = *waves_[wave].stream;
      lds_->access(wave, issued, effects_, session_.executor->state(stream),
                   session_.executor->knows(stream, facts.use.data));
    }
  }
  if (facts.timing.kind == TimingKind::WaitCount) history.wait(facts.timing);
  if (facts.timing.kind == TimingKind::Barrier) history.arrive_at_barrier();
  if (waves_[wave].next == kNoInstruction) history.end();
}

/// Races in global memory are not checked, so a wait that may be part of a fence there must count as needed.
void WorkgroupRun::track_ordering(int wave, const InstructionFacts& facts, std::uint32_t issued) {
  WaveHistory& history = histories_[wave];
  auto& unreleased = waves_[wave].unreleased;
  const bool fences = facts.timing.kind == TimingKind::CacheControl || (issued != 0 && is_scoped(facts));
  if (fences || facts.timing.kind == TimingKind::Barrier) {
    const auto open = std::ranges::find_if(unreleased, [&](std::uint32_t number) {
      Operation& operation = history.operation(number);
      return !operation.complete_at(history.now()) || !WaveHistory::require(operation, history.now());
    });
    unreleased.erase(unreleased.begin(), open);
  }
  if (issued != 0 && (fences || facts.timing.memory.op != MemoryOp::Load)) unreleased.push_back(issued);
}

void WorkgroupRun::finish() {
  if (lds_ == nullptr) return;
  lds_->report(workgroup_, session_.races);
  for (const WaveHistory& history : histories_) history.add_duties(session_.duties);
  session_.coverage.workgroups.push_back(workgroup_);
}

}  // namespace cdnasim::check
