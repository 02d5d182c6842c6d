// Feeds the engine with the instruction sequences of a recording.
#pragma once

#include <vector>

#include "sim/isa/timing_class.h"
#include "sim/isa/wave_source.h"
#include "sim/tools/replay/queue_durations.h"
#include "sim/tools/replay/replay.h"

namespace cdnasim {

/// Each wave runs in the slot that it had. Of the recorded times, it takes the start of each slot's first wave and,
/// with MemoryTiming::Recorded, the durations of vector and scalar memory instructions.
class RecordedWaves : public WaveSource {
 public:
  /// `recorded` must outlive the source, and each of its waves must have an event.
  RecordedWaves(const Machine& machine, const Result& recorded, MemoryTiming memory);

  const Program& program() const override { return *recorded_.program; }
  Dispatch dispatch() const override;
  std::unique_ptr<WorkgroupStream> start(std::uint64_t workgroup, const Placement& placement) override;

  /// The position in the recording of the wave that the engine knows by these numbers.
  std::size_t position_of(std::uint64_t workgroup, int wave) const { return workgroups_[workgroup][wave]; }

 private:
  class Wave;
  class Workgroup;

  const Result& recorded_;
  MemoryTiming memory_;
  std::vector<Unit> units_;  ///< For each instruction.
  QueueDurations queued_;
  std::vector<std::vector<std::size_t>> workgroups_;  ///< Positions in the recording, by wave number.
};

/// The positions of each workgroup's waves, by wave number. Workgroups are in the recording's order.
std::vector<std::vector<std::size_t>> workgroups_of(const Recording& recording);

}  // namespace cdnasim
