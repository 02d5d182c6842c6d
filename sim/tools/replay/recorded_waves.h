// Feeds the engine with the instruction sequences of a recording.
#pragma once

#include <variant>
#include <vector>

#include "sim/isa/timing_class.h"
#include "sim/isa/wave_source.h"
#include "sim/tools/replay/device_load.h"
#include "sim/tools/replay/drawn_latencies.h"

namespace cdnasim {

/// Either how long each access takes, or the load under which the memory model has to work that out.
using ReplayMemory = std::variant<Latencies, DeviceLoad>;

/// Each wave runs in the slot that it had. Of the recorded times, it takes only the start of each slot's first wave.
class RecordedWaves : public WaveSource {
 public:
  /// The arguments must outlive the source, and each wave must have an event.
  RecordedWaves(const Result& recorded, const ReplayMemory& memory);

  const Program& program() const override { return *recorded_.program; }
  Dispatch dispatch() const override;
  std::unique_ptr<WorkgroupStream> start(std::uint64_t workgroup, const Placement& placement) override;

  /// The position in the recording of the wave that the engine knows by these numbers.
  std::size_t position_of(std::uint64_t workgroup, int wave) const { return workgroups_[workgroup][wave]; }

 private:
  class Wave;
  class Workgroup;

  const Result& recorded_;
  const ReplayMemory& memory_;
  std::vector<TimingClass> classes_;                  ///< For each instruction.
  std::vector<std::vector<std::size_t>> workgroups_;  ///< Positions in the recording, by wave number.
};

/// The positions of each workgroup's waves, by wave number. Workgroups are in the recording's order.
std::vector<std::vector<std::size_t>> workgroups_of(const Recording& recording);

}  // namespace cdnasim
