#include "sim/engine/alu_runs.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/support/hash.h"

namespace cdnasim {
namespace {

// A shorter run is as quickly issued one by one. A longer one would seldom fit before something else comes.
constexpr int kShortestRun = 3;
constexpr int kLongestRun = 24;
constexpr int kMostRunCycles = 192;

constexpr Cycle kTrialStart = Cycle{1} << 24;

bool can_be_in_run(const TimedOp& op) {
  return (op.port == Port::Vector || op.form == Form::Salu || op.timing.kind == TimingKind::Nop) && !op.writes_exec;
}

}  // namespace

void mark_alu_runs(std::vector<TimedOp>& ops) {
  for (std::size_t first = 0; first < ops.size(); ++first) {
    int length = 0, cycles = 0, attempt = 0, matrix_free = 0;
    for (; length < kLongestRun && first + length + 1 < ops.size() && can_be_in_run(ops[first + length]); ++length) {
      const TimedOp& op = ops[first + length];
      if (op.form == Form::Mfma) attempt = std::max(attempt, matrix_free);
      if (attempt > kMostRunCycles) break;
      if (op.form == Form::Mfma) matrix_free = attempt + op.busy;
      cycles = std::exchange(attempt, attempt + op.hold);
    }
    if (length < kShortestRun) continue;
    ops[first].run_length = length;
    ops[first].run_cycles = cycles;
  }
}

CDNASIM_INLINE AluRun::Pipes AluRun::pipes_of(const Simd& simd, const Wave& wave, Cycle now, const Pipes& earliest) {
  const auto since = [&](Cycle time, Cycle least) { return static_cast<std::int32_t>(std::max(time - now, least)); };
  Pipes pipes{.next_block = since(wave.buffer.arrivals_[1], earliest.next_block)};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < pipes.mfma_allows.size(); ++i)
    pipes.mfma_allows[i] = since(simd.mfma_allows[i], earliest.mfma_allows[i]);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < pipes.last_issue.size(); ++i)
    pipes.last_issue[i] = since(wave.last_issue[i], earliest.last_issue[i]);
  return pipes;
}

CDNASIM_INLINE void AluRun::restore(const Pipes& pipes, std::uint32_t block, Cycle now, Simd& simd, Wave& wave) {
  for (std::size_t i = 0; i < pipes.mfma_allows.size(); ++i) simd.mfma_allows[i] = now + pipes.mfma_allows[i];
  for (std::size_t i = 0; i < pipes.last_issue.size(); ++i) wave.last_issue[i] = now + pipes.last_issue[i];
  wave.buffer.block_ = block;
  wave.buffer.arrivals_ = {0, std::max<Cycle>(now + pipes.next_block, 0)};  // The wave has its own block already.
}

void AluRun::replay(Simd& simd, Wave& wave) {
  const Cycle now = wave.ready;
  restore(after, block, now, simd, wave);
  simd.port_free[kVector] = now + vector_free;
  simd.port_free[kScalar] = now + scalar_free;
  simd.vector_issue = now + vector_issue;
  simd.pipes_left = pipes_left;
  wave.ready = now + ready;
  wave.next += length;
  wave.executed += length;
  wave.effort += effort;
  ++replays;
  idle_lanes += wave.idle_lanes;
}

AluRuns::AluRuns(const std::vector<TimedOp>& ops, const CoreValues::Fetch& fetch, std::vector<InstructionStats>& stats)
    : ops_(&ops),
      stats_(&stats),
      earliest_{.next_block = -fetch.interval},
      hash_bits_(std::clamp(static_cast<int>(std::bit_width(ops.size())), 8, 12)) {
  // An MFMA that has stalled right up to its issue differs from one that finds the unit idle.
  earliest_.mfma_allows[static_cast<int>(Follower::Mfma)] = -kIssueSlot;
  for (const TimedOp& op : ops) {
    for (std::size_t i = 0; i < earliest_.last_issue.size(); ++i)
      earliest_.last_issue[i] = std::min(earliest_.last_issue[i], -op.after[i]);
  }
}

AluRun& AluRuns::find(const Simd& simd, const Wave& wave) {
  if (runs_.empty()) runs_.resize(std::size_t{1} << hash_bits_);
  const AluRun::Pipes pipes = AluRun::pipes_of(simd, wave, wave.ready, earliest_);
  const auto bits = std::bit_cast<AluRun::Pipes::Bits>(pipes);
  AluRun& run =
      runs_[hash_bits(wave.next + bits[0] * 31 + bits[1] * 1021 + bits[2] * 8191 + bits[3] * 131071, hash_bits_)];
  const auto known = std::bit_cast<AluRun::Pipes::Bits>(run.before);
  const std::uint64_t difference =
      (known[0] ^ bits[0]) | (known[1] ^ bits[1]) | (known[2] ^ bits[2]) | (known[3] ^ bits[3]);
  if (run.first != wave.next || difference != 0) [[unlikely]] {
    count(run);
    run = {.first = wave.next, .before = pipes};
  }
  return run;
}

void AluRuns::count(AluRun& run) {
  if (run.replays == 0) return;
  for (InstructionStats& stats : std::span(*stats_).subspan(run.first, run.length)) {
    stats.executions += run.replays;
    stats.idle_lanes += run.idle_lanes;
  }
  for (const auto [instruction, cause, cycles] : run.stalls)
    (*stats_)[instruction].cycles.of(cause) += run.replays * cycles;
  run.replays = run.idle_lanes = 0;
}

void AluRuns::count() {
  for (AluRun& run : runs_) count(run);
}

void AluRuns::clear() {
  count();
  for (AluRun& run : runs_) run.first = kNoInstruction;
}

AluRuns::Trial::Trial(AluRun& run, AluRuns& runs) : run_(&run), runs_(&runs) {
  runs.trial_stats_.resize(runs.ops_->size());
  stats = runs.trial_stats_.data();
  AluRun::restore(run.before, (*runs.ops_)[run.first].block, kTrialStart, simd, wave);
  simd.port_free.fill(kTrialStart);
  simd.vector_issue = kTrialStart - kIssueSlot;
  wave.ready = kTrialStart;
  wave.next = run.first;
  wave.stream = this;
}

InstructionIndex AluRuns::Trial::step(Cycle, Effects&) {
  ++run_->steps;
  return wave.next + 1;
}

void AluRuns::Trial::finish(Cycle last_attempt) {
  const auto since = [](Cycle time) { return static_cast<std::int32_t>(time - kTrialStart); };
  AluRun& run = *run_;
  run.after = AluRun::pipes_of(simd, wave, kTrialStart, runs_->earliest_);
  run.length = static_cast<int>(wave.executed);
  run.last_attempt = since(last_attempt);
  run.ready = since(wave.ready);
  run.vector_free = since(simd.port_free[AluRun::kVector]);
  run.scalar_free = since(simd.port_free[AluRun::kScalar]);
  run.vector_issue = since(simd.vector_issue);
  run.block = (*runs_->ops_)[wave.next].block;
  run.pipes_left = simd.pipes_left;
  run.effort = wave.effort;
  // The instruction after the run may have begun to stall too.
  for (InstructionIndex index = run.first; index <= wave.next; ++index) {
    for (int cause = 0; const Cycle cycles : std::exchange(stats[index].cycles, {})) {
      if (cycles != 0) run.stalls.push_back({index, static_cast<Cause>(cause), cycles});
      ++cause;
    }
  }
}

}  // namespace cdnasim
