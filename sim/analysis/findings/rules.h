// The rules that turn a result into findings. To add one, declare it here and list it in summary.cpp.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/isa/timing_class.h"
#include "sim/result/result.h"

namespace cdnasim {

struct Machine;

/// What a rule looks at.
struct Evidence {
  const Machine& machine;
  const Program& program;
  const Result& result;
  std::vector<TimingClass> timing;  ///< One for each instruction.
};

using Findings = std::vector<Finding>;

/// The copies that unrolling made of one access: the same opcode on the same source line.
struct Site {
  std::vector<InstructionIndex> instructions;  ///< Heaviest first.
  std::int64_t weight = 0;
  std::int64_t executions = 0;

  /// "ds_read_b32 at transpose.hip:23 (8 instructions)".
  std::string describe(const Program& program) const;
};

/// The sites of the instructions that have a positive `weight`, heaviest first.
std::vector<Site> heaviest_sites(const Evidence& evidence, const std::function<std::int64_t(InstructionIndex)>& weight);

// lds.cpp
Findings lds_bank_conflicts(const Evidence& evidence);
Findings misaligned_lds(const Evidence& evidence);
Findings contended_lds_atomics(const Evidence& evidence);

// memory.cpp
Findings unknown_addresses(const Evidence& evidence);
Findings uncoalesced_accesses(const Evidence& evidence);
Findings l1_set_camping(const Evidence& evidence);

// waves.cpp
Findings dominant_waits(const Evidence& evidence);
Findings low_occupancy(const Evidence& evidence);
Findings idle_cus(const Evidence& evidence);

}  // namespace cdnasim
