#include "sim/exec/untimed/code.h"

#include <cmath>

#include "sim/isa/program.h"
#include "sim/isa/register_use.h"

namespace cdnasim {
namespace {

UntimedCode::Action action_of(const TimingClass& timing) {
  using enum UntimedCode::Action;
  if (timing.unit == Unit::Lds) return Lds;
  if (timing.unit == Unit::Vmem) return VectorMemory;
  if (timing.unit == Unit::Smem) return ScalarMemory;
  if (timing.kind == TimingKind::Barrier) return Barrier;
  return timing.kind == TimingKind::Branch ? Branch : None;
}

bool is_set(const std::vector<bool>& flags, InstructionIndex index) { return !flags.empty() && flags[index]; }

}  // namespace

UntimedCode::UntimedCode(const Program& program, const Dispatch& dispatch)
    : program_(&program), runs_(program.instructions.size()) {
  for (const Instruction& instruction : program.instructions)
    timing_.push_back(timing_class(instruction, program.target));
  for (InstructionIndex index = runs_.size(); index-- > 0;) {
    const Run own{.last = index,
                  .action = action_of(timing_[index]),
                  .stepped = !is_set(dispatch.passed_over, index),
                  .depends_on_timing = is_set(dispatch.depends_on_timing, index),
                  .writes_exec = writes_exec(program.instructions[index])};
    const bool ends_run = own.stepped || own.action != Action::None || own.depends_on_timing;
    runs_[index] = ends_run ? own : runs_[index + 1];
  }
}

void UntimedCode::set_efforts(std::span<const double> efforts) {
  for (InstructionIndex index = runs_.size(); index-- > 0;) {
    Run& run = runs_[index];
    run.effort = static_cast<float>(efforts[index]) + (run.last == index ? 0 : runs_[index + 1].effort);
    const bool ends = timing_[run.last].kind == TimingKind::End && std::isfinite(run.effort);
    run.effort_before = run.effort - (ends ? static_cast<float>(efforts[run.last]) : 0);
  }
}

}  // namespace cdnasim
