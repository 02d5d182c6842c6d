// What one XCD counts while it runs.
#pragma once

#include <map>
#include <vector>

#include "model/lds_banks.h"
#include "model/vector_memory.h"
#include "sim/result/result.h"

namespace cdnasim {

struct Tally {
  struct Worst {
    int lost_cycles = -1;
    std::uint32_t index = 0;  ///< In `worst_lds`.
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

  bool is_worst(InstructionIndex instruction, const LdsCost& cost) const {
    return cost.lost_cycles() > worst[instruction].lost_cycles;
  }

  void add_lds(InstructionIndex instruction, const LdsCost& cost, const LdsAccess& access, std::uint64_t workgroup,
               int wave) {
    instructions[instruction].lds_conflict_cycles += cost.conflict_cycles;
    instructions[instruction].lds_unaligned_cycles += cost.unaligned_cycles;
    lds_address_cycles += cost.address_cycles;
    if (!is_worst(instruction, cost)) return;
    Worst& known = worst[instruction];
    if (known.lost_cycles < 0) {
      known.index = worst_lds.size();
      worst_lds.emplace_back();
    }
    known.lost_cycles = cost.lost_cycles();
    worst_lds[known.index] = {instruction, workgroup, wave, access};
  }

  std::vector<InstructionStats> instructions;
  std::vector<std::vector<WaitEdge>> waits;
  std::vector<Worst> worst;
  std::vector<WorstLdsAccess> worst_lds;
  std::vector<WorkgroupSpan> spans;
  std::map<Cycle, std::int64_t> workgroups_by_cycles;
  VectorMemory::Stats l1;

  std::int64_t workgroups = 0;
  std::int64_t waves = 0;
  std::int64_t stepped = 0;
  Cycle lds_bank_cycles = 0;
  Cycle lds_address_cycles = 0;
  Cycle start_cycles = 0;
  Cycle simd_active_cycles = 0;
  Cycle last_end = 0;
};

}  // namespace cdnasim
