// What one XCD counts while it runs, timed or not.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "model/lds/lds_cost_cache.h"
#include "model/machine/machine.h"
#include "model/memory/vector_memory.h"
#include "sim/isa/started_workgroup.h"
#include "sim/isa/timing_class.h"
#include "sim/result/result.h"

namespace cdnasim {

struct Tally {
  struct Worst {
    int lost_cycles = -1;
    std::uint32_t index = 0;  ///< In `worst_lds`.
    std::uint64_t wave = 0;   ///< Numbered across the launch.

    bool beats(const Worst& other) const {
      return lost_cycles > other.lost_cycles || (lost_cycles == other.lost_cycles && wave < other.wave);
    }
  };

  explicit Tally(std::size_t program_size) : instructions(program_size), waits(program_size), worst(program_size) {}

  void add_wait(InstructionIndex wait, InstructionIndex producer, Cycle cycles) {
    for (WaitEdge& edge : waits[wait]) {
      if (edge.producer != producer) continue;
      edge.cycles += cycles;
      return;
    }
    waits[wait].push_back({wait, producer, cycles});
  }

  /// Which execution of which instruction.
  struct Site {
    InstructionIndex instruction;
    std::uint64_t workgroup;
    int wave;
  };

  /// Prices and counts an LDS instruction. With `keep_lanes`, leaves its addresses in `effects.lds`.
  [[gnu::always_inline]] LdsCost add_lds(const Machine& machine, Site site, const LdsOpcode& opcode, Effects& effects,
                                         LdsCostCache& costs, bool keep_lanes) {
    ShiftedLdsAccess& shifted = effects.shifted_lds;
    if (shifted.pattern != nullptr && !keep_lanes && !effects.addresses_unknown) [[likely]] {
      const LdsCost cost = costs.cost(opcode, shifted);
      if (!rank_of(site, cost).beats(worst[site.instruction])) [[likely]] {
        shifted.pattern = nullptr;
        return count_lds(site.instruction, cost);
      }
    }
    return add_lds_by_lanes(machine, site, opcode, effects, costs);
  }

  /// Counts and returns the lines of a vector memory instruction: none if its addresses are unknown.
  std::span<const LineTouch> add_lines(InstructionIndex instruction, const TimingClass& timing,
                                       const Effects& effects) {
    if (timing.kind != TimingKind::Vmem) return {};
    if (effects.addresses_unknown) {
      ++instructions[instruction].unknown_addresses;
      return {};
    }
    instructions[instruction].lines += effects.footprint.count;
    return effects.footprint.touches();
  }

  /// Counts a workgroup that has ended.
  void add_workgroup(const StartedWorkgroup& workgroup, Cycle end);

  /// Counts one execution of a barrier, given each wave's instructions since the last.
  void add_barrier(InstructionIndex barrier, int last_wave, std::span<const std::int64_t> lengths);

  /// Adds another XCD's counts of instructions, waits, barriers and LDS accesses.
  void add_instructions(const Tally& other);

  /// By instruction.
  std::vector<WorstLdsAccess> worst_lds_in_order() const;

  std::vector<InstructionStats> instructions;
  std::vector<std::vector<WaitEdge>> waits;
  std::map<InstructionIndex, BarrierStats> barriers;
  std::vector<Worst> worst;
  std::vector<WorstLdsAccess> worst_lds;
  std::vector<WorkgroupSpan> spans;
  std::unordered_map<Cycle, std::int64_t> workgroups_by_cycles;
  VectorMemory::Stats l1;

  std::int64_t workgroups = 0;
  std::int64_t waves = 0;
  std::int64_t stepped = 0;  ///< Timed instructions.
  std::int64_t stepped_untimed = 0;
  Cycle lds_bank_cycles = 0;
  Cycle lds_address_cycles = 0;
  Cycle start_cycles = 0;
  Cycle code_miss_cycles = 0;
  Cycle simd_active_cycles = 0;
  Cycle last_end = 0;

 private:
  static Worst rank_of(Site site, LdsCost cost) {
    return {.lost_cycles = cost.lost_cycles(), .wave = site.workgroup * kLanes + site.wave};
  }

  LdsCost count_lds(InstructionIndex instruction, LdsCost cost) {
    lds_bank_cycles += cost.bank_cycles;
    if (cost.lost_cycles() == 0) return cost;
    instructions[instruction].lds_conflict_cycles += cost.conflict_cycles;
    instructions[instruction].lds_unaligned_cycles += cost.unaligned_cycles;
    lds_address_cycles += cost.address_cycles;
    return cost;
  }

  LdsCost add_lds_by_lanes(const Machine& machine, Site site, const LdsOpcode& opcode, Effects& effects,
                           LdsCostCache& costs);
  LdsCost add_lds_without_addresses(const Machine& machine, InstructionIndex instruction, const LdsOpcode& opcode,
                                    LdsCostCache& costs);
  void note_worst(Worst rank, const WorstLdsAccess& access);
};

}  // namespace cdnasim
