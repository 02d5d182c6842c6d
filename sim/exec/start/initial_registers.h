// The registers that a wave starts with: those of the AMDHSA ABI, or for a snippet those that the launch gives.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "sim/exec/memory/device_memory.h"
#include "sim/exec/slice/flow_graph.h"
#include "sim/exec/wave/wave.h"
#include "sim/isa/program.h"
#include "sim/launch/launch.h"

namespace cdnasim {

/// Whether the value that v0 starts with is itself an address operand. It is then not the thread's number.
bool v0_is_address(const FlowGraph& graph);

class InitialRegisters {
 public:
  /// Throws InputError for a register or formula that is wrong.
  InitialRegisters(const Program& program, const Launch& launch, const DeviceMemory& memory);

  void set_scalars(std::uint64_t workgroup, int wave_index, const Placement& placement, Wave& wave) const;

  /// Those that have a value: v0, and any that the launch gives a formula. The wave's storage must be in place.
  void set_vectors(int wave_index, const WaveState& state) const;

  const Lanes& thread_ids(int wave_index) const { return waves_[wave_index].vectors.front().second; }
  bool has_vector_formulas() const { return waves_.front().vectors.size() > 1; }

  /// Whether a snippet's v0 is taken to be the thread's number.
  bool guesses_v0() const { return guesses_v0_; }

  /// With those that the launch gives a formula.
  const RegisterSet& given() const { return known_; }

 private:
  /// What differs between the waves of a workgroup but not between workgroups.
  struct WaveValues {
    std::array<std::uint32_t, kScalarRegisters> scalars{};
    std::vector<std::pair<int, Lanes>> vectors;
  };

  void add_formulas(const Launch& launch);

  const KernelDescriptor* descriptor_;
  Dimensions grid_;
  std::vector<WaveValues> waves_;
  RegisterSet known_;
  bool guesses_v0_ = false;
};

}  // namespace cdnasim
