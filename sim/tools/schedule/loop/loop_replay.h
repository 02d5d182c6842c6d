// Times a loop in any order, without executing it: one CU repeats the addresses and branches of recorded iterations.
#pragma once

#include <vector>

#include "sim/isa/wave_source.h"
#include "sim/run/run.h"
#include "sim/tools/schedule/loop/loop_code.h"

namespace cdnasim::reorder {

class LoopReplay {
 public:
  /// `result` is the job's, with a recording. Throws InputError if no recorded wave went round the loop.
  LoopReplay(const Job& job, const Result& result, const LoopBody& body);

  /// The mean of the waves' steady iterations. Memory answers as slowly as makes the loop's own order take the time
  /// that it took in the launch.
  double cycles_of(const std::vector<Slot>& slots) const;
  std::size_t waves() const { return workgroups_.size() * workgroups_.front().size(); }

 private:
  class Source;
  class Stream;

  struct Iteration {
    std::vector<const Event*> events;        ///< By instruction, from the loop's first. Null if it did not run.
    std::vector<InstructionIndex> branches;  ///< Where the wave went on within the loop, after each branch.
  };
  using Wave = std::vector<Iteration>;

  std::vector<std::size_t> tops_of(const WaveTrace& wave) const;
  Wave iterations_of(const WaveTrace& wave, std::size_t from) const;
  void choose_waves();
  void choose_latency(const Job& job);

  const LoopBody& body_;
  const Recording& recording_;
  std::vector<std::vector<Wave>> workgroups_;
  std::vector<Placement> placements_;
  double recorded_cycles_ = 0;
  std::shared_ptr<const Machine> machine_;
};

}  // namespace cdnasim::reorder
