// Follows what nothing wrote through one workgroup's registers, LDS and scratch, to where it does harm.
//
// Reading such a value is no defect by itself: compilers and padded tiles do it, and then discard the result.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "sim/exec/wave/reached_memory.h"
#include "sim/isa/wave_source.h"
#include "sim/tools/check/undefined/undefined_memory.h"
#include "sim/tools/check/undefined/undefined_registers.h"

namespace cdnasim::check {

/// What the workgroups of a launch share.
struct FlowModel {
  /// Unless `by_abi`, the launch gives registers values of its own, and all count as set.
  FlowModel(const Program& program, const std::vector<InstructionFacts>& all_facts, bool by_abi);

  const std::vector<InstructionFacts>& facts;
  std::vector<FlowRule> rules;
  RegisterSet unset;  ///< As a wave starts.
  std::uint32_t scratch_bytes;
  bool indexes_registers;
};

/// The register with the first dword that a store sends to its first or second address, as a bit of a RegisterSet.
int stored_register(const InstructionFacts& facts, int address);

/// Stays in LdsAccess::limit if an instruction does not reach LDS, or its address there is unknown.
inline constexpr std::uint32_t kNoLdsAccess = ~0U;

/// For each dword of a load, the lanes in which it lies beyond the buffer.
using PastEnd = std::array<LaneMask, 4>;

class UndefinedValues {
 public:
  /// For each instruction that read unwritten LDS or scratch, the address at which it last did.
  using UnwrittenReads = std::map<InstructionIndex, std::uint64_t>;

  UndefinedValues(const FlowModel& model, int waves, std::uint32_t lds_bytes, UnwrittenReads& unwritten);

  /// Before any instruction runs.
  std::optional<UndefinedUse> before(int wave, InstructionIndex index, const WaveState& state, Computed computed);

  /// After a memory instruction has run, with `lanes` active.
  std::optional<UndefinedUse> after(int wave, InstructionIndex index, LaneMask lanes, const LdsAccess& lds,
                                    const ReachedMemory& reached, const PastEnd& past_end);

 private:
  /// The lanes of one instruction in LDS or scratch.
  struct Place {
    UndefinedMemory& memory;
    const Lanes& addresses;
    LaneMask lanes;
    int bytes;
    int part = 0;  ///< Of an instruction with two addresses.
  };

  void move(const Place& place);
  void load(const Place& place);
  void store(const Place& place);
  void update(const Place& place);
  void fill(const LdsAccess& lds, const PastEnd& past_end);
  void exchange(const LdsAccess& lds);
  void move_in_scratch(int wave, const ReachedLanes& scratch);
  std::optional<UndefinedUse> send(LaneMask lanes) const;
  void receive(int dword, LaneMask lanes, const Origin& origin);

  const FlowModel& model_;
  UnwrittenReads& unwritten_;
  std::vector<UndefinedRegisters> waves_;
  UndefinedMemory lds_;
  std::vector<std::optional<UndefinedMemory>> scratch_;

  // The memory instruction at hand.
  InstructionIndex index_ = 0;
  const InstructionFacts* facts_ = nullptr;
  UndefinedRegisters* registers_ = nullptr;
  std::array<LaneMask, 16> results_{};
  std::array<Origin, 16> result_origins_{};
};

}  // namespace cdnasim::check
