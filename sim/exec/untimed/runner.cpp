#include "sim/exec/untimed/runner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/machine/machine.h"

namespace cdnasim {
namespace {

using Action = UntimedCode::Action;

/// Lets the waves go on if all that have not ended wait at the barrier. They leave it with their mean clock, since a
/// barrier's effort already holds the mean wait.
bool release_barrier(UntimedWorkgroup& workgroup) {
  double clocks = 0;
  int waiting = 0;
  for (std::size_t index = 0; index < workgroup.waves.size(); ++index) {
    const WavePosition position = workgroup.waves[index].position;
    if (position.can_run()) return false;
    if (!position.at_barrier) continue;
    clocks += workgroup.threads[index].clock;
    ++waiting;
  }
  for (std::size_t index = 0; index < workgroup.waves.size(); ++index) {
    if (std::exchange(workgroup.waves[index].position.at_barrier, false))
      workgroup.threads[index].clock = clocks / waiting;
  }
  return waiting > 0;
}

}  // namespace

UntimedWorkgroup::UntimedWorkgroup(StartedWorkgroup started, double clock)
    : StartedWorkgroup(std::move(started)), threads(waves.size()) {
  for (int index = 0; Thread& thread : threads) thread = {.stream = &stream->wave(index++), .clock = clock};
}

bool UntimedWorkgroup::ended() const {
  return std::ranges::all_of(waves, [](const Wave& wave) { return wave.position == WavePosition{}; });
}

bool UntimedWorkgroup::can_go_on() const {
  for (std::size_t index = 0; index < waves.size(); ++index) {
    if (waves[index].position.can_run() && !threads[index].paused) return true;
  }
  return false;
}

double UntimedWorkgroup::latest_clock() const { return std::ranges::max_element(threads, {}, &Thread::clock)->clock; }

std::int64_t UntimedWorkgroup::executed() const {
  std::int64_t sum = 0;
  for (const Wave& wave : waves) sum += wave.executed;
  return sum;
}

void UntimedWorkgroup::resume() {
  for (Thread& thread : threads) thread.paused = false;
}

int UntimedWorkgroup::stuck_wave() const {
  int stuck = -1;
  for (int index = static_cast<int>(waves.size()); index-- > 0;) {
    if (!waves[index].position.can_run()) continue;
    if (!threads[index].spin.spinning(waves[index].executed)) return -1;
    stuck = index;
  }
  return stuck;
}

UntimedRunner::UntimedRunner(const Machine& machine, const UntimedCode& code, std::int64_t max_instructions,
                             Tally& tally, LdsCostCache& lds_costs, CacheTags* tags)
    : machine_(&machine),
      code_(&code),
      max_instructions_(max_instructions),
      tally_(&tally),
      lds_costs_(&lds_costs),
      tags_(tags),
      entered_(code.runs().size()),
      idle_lanes_(code.runs().size()) {}

[[gnu::always_inline]] inline void UntimedRunner::count_lds(Tally::Site site) {
  const LdsOpcode& opcode = code_->timing()[site.instruction].lds;
  tally_->instructions[site.instruction].busy_cycles +=
      tally_->add_lds(*machine_, site, opcode, effects_, *lds_costs_, false).cycles();
}

void UntimedRunner::count_vector_memory(Tally::Site site, int cu) {
  if (effects_.flat_reached_lds) return count_lds(site);
  const TimingClass& timing = code_->timing()[site.instruction];
  const auto lines = tally_->add_lines(site.instruction, timing, effects_);
  tally_->instructions[site.instruction].busy_cycles +=
      VectorMemory::address_cycles(machine_->memory.l1, timing.memory.bytes, lines);
  if (tags_ != nullptr) tags_->touch(cu, site.instruction, lines);
}

void UntimedRunner::count_scalar_memory(InstructionIndex instruction, int cu) {
  const TimingClass& timing = code_->timing()[instruction];
  if (tags_ != nullptr && timing.memory.bytes > 0 && !effects_.addresses_unknown)
    tags_->touch(cu, instruction, effects_.footprint.touches());
}

template <bool kSeeks>
void UntimedRunner::run_wave(UntimedWorkgroup& workgroup, int index, double until, InstructionIndex target) {
  UntimedWorkgroup::Thread& thread = workgroup.threads[index];
  StartedWorkgroup::Wave& wave = workgroup.waves[index];
  const UntimedCode::Run* runs = code_->runs().data();
  const TimingClass* timing = code_->timing().data();
  InstructionIndex next = wave.position.next;
  std::int64_t executed = wave.executed;
  double clock = thread.clock;
  // The source orders stores by this, so it only has to rise.
  const Cycle now = tally_->stepped_untimed - executed;
  bool goes_on = wave.position.can_run() && !thread.paused;
  int idle = goes_on ? kLanes - thread.stream->active_lanes() : 0;
  while (goes_on && next != kNoInstruction) {
    const UntimedCode::Run& run = runs[next];
    if (kSeeks && next == target) break;
    if (kSeeks && target - next <= run.last - next && !std::isinf(run.effort)) {
      ++entered_[next];
      --entered_[target];
      idle_lanes_[next] += idle;
      idle_lanes_[target] -= idle;
      clock += run.effort - runs[target].effort;
      executed += target - std::exchange(next, target);
      break;
    }
    if (clock + run.effort_before > until) {
      met_infinite_effort_ |= std::isinf(run.effort);
      break;
    }
    ++entered_[next];
    if (idle != 0) idle_lanes_[next] += idle;
    clock += run.effort;
    executed += run.last - next + 1;
    if (executed > max_instructions_) [[unlikely]]
      exceed_instruction_limit(code_->program(), run.last - (executed - max_instructions_ - 1), workgroup.number, index,
                               max_instructions_);
    effects_.branch_taken = effects_.addresses_unknown = effects_.flat_reached_lds = effects_.deferred = false;
    next = run.stepped ? thread.stream->step(now + executed, effects_) : run.last + 1;
    if (run.writes_exec) idle = kLanes - thread.stream->active_lanes();

    const Tally::Site site{run.last, workgroup.number, index};
    switch (run.action) {
      case Action::None: break;
      case Action::Barrier:
        wave.position.at_barrier = true;
        goes_on = false;
        break;
      case Action::Branch:
        if (!effects_.branch_taken || next == kNoInstruction) break;
        ++tally_->instructions[run.last].taken;
        if (next > run.last) break;
        thread.spin.note_backward_branch(run.last, executed, *thread.stream);
        thread.paused = thread.spin.spinning(executed);
        depended_on_timing_ |= thread.paused;
        break;
      case Action::Lds:
        thread.spin.note_access(executed, timing[run.last].lds.dwords_returned == 0);
        count_lds(site);
        break;
      case Action::VectorMemory:
        thread.spin.note_access(executed, timing[run.last].memory.op == MemoryOp::Store);
        count_vector_memory(site, workgroup.placement.cu);
        break;
      case Action::ScalarMemory:
        thread.spin.note_access(executed, false);
        count_scalar_memory(run.last, workgroup.placement.cu);
        break;
    }
    if (effects_.deferred || run.depends_on_timing || thread.paused) [[unlikely]] {
      depended_on_timing_ |= run.depends_on_timing;
      thread.paused = true;
      goes_on = false;
    }
  }
  wave.position.next = next;
  tally_->stepped_untimed += executed - std::exchange(wave.executed, executed);
  effort_ += clock - std::exchange(thread.clock, clock);
}

void UntimedRunner::advance(UntimedWorkgroup& workgroup, double until) {
  const auto waves = static_cast<int>(workgroup.waves.size());
  do {
    for (int index = 0; index < waves; ++index) run_wave<false>(workgroup, index, until, kNoInstruction);
  } while (release_barrier(workgroup));
}

bool UntimedRunner::seek(UntimedWorkgroup& workgroup, std::span<const WavePosition> targets, double until) {
  const auto waves = static_cast<int>(workgroup.waves.size());
  do {
    bool all_there = true;
    for (int index = 0; index < waves; ++index) {
      const WavePosition target = targets[index];
      run_wave<true>(workgroup, index, until, target.at_barrier ? kNoInstruction : target.next);
      const WavePosition reached = workgroup.waves[index].position;
      all_there &= reached == target;
    }
    if (all_there) return true;
    for (int index = 0; index < waves; ++index) {
      const WavePosition reached = workgroup.waves[index].position;
      if (reached != targets[index] && reached.can_run()) return false;
    }
    // Some have missed their targets, so all go on to the next barrier and try again from there.
    for (int index = 0; index < waves; ++index) run_wave<false>(workgroup, index, until, kNoInstruction);
  } while (release_barrier(workgroup));
  return false;
}

void UntimedRunner::flush() {
  std::int64_t executions = 0, idle_lanes = 0;
  for (InstructionIndex index = 0; index < entered_.size(); ++index) {
    executions += std::exchange(entered_[index], 0);
    idle_lanes += std::exchange(idle_lanes_[index], 0);
    if (executions != 0) tally_->instructions[index].executions += executions;
    if (idle_lanes != 0) tally_->instructions[index].idle_lanes += idle_lanes;
    if (code_->runs()[index].last == index) executions = idle_lanes = 0;
  }
}

}  // namespace cdnasim
