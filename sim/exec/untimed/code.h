// A program as untimed execution sees it: runs of instructions, of which only the last has anything to do.
#pragma once

#include <span>
#include <vector>

#include "sim/isa/timing_class.h"
#include "sim/isa/wave_source.h"

namespace cdnasim {

class UntimedCode {
 public:
  enum class Action : std::uint8_t { None, Branch, Barrier, Lds, VectorMemory, ScalarMemory };

  /// From one instruction up to and including `last`.
  struct Run {
    InstructionIndex last = 0;
    float effort = 0;
    float effort_before = 0;  ///< A wave stalls before it issues, but waits for its last accesses after it has ended.
    Action action = Action::None;
    bool stepped = false;  ///< The source has to carry out `last`.
    bool depends_on_timing = false;
    bool writes_exec = false;
  };

  UntimedCode(const Program& program, const Dispatch& dispatch);

  /// Says by how much each instruction moves a wave's clock on, which decides how waves take turns. No wave goes
  /// into a run that has an infinite effort.
  void set_efforts(std::span<const double> efforts);

  const Program& program() const { return *program_; }
  const std::vector<Run>& runs() const { return runs_; }
  const std::vector<TimingClass>& timing() const { return timing_; }

 private:
  const Program* program_;
  std::vector<TimingClass> timing_;
  std::vector<Run> runs_;
};

}  // namespace cdnasim
