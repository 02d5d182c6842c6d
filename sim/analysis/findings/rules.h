// The rules that turn a result into findings. To add one, declare it here and list it in summary.cpp.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/analysis/findings/estimate.h"

namespace cdnasim {

struct Machine;

std::vector<WorkgroupSpan> find_working_spans(const Result& result);

/// What a rule looks at.
struct Evidence {
  const Machine& machine;
  const Program& program;
  const Result& result;
  std::vector<TimingClass> timing;  ///< One for each instruction.
  Estimator estimator{machine, result, timing};

  /// Those that do not exit at once.
  std::vector<WorkgroupSpan> working_spans = find_working_spans(result);
  std::uint64_t working_workgroups() const {
    return result.workgroups - result.workgroup_spans.size() + working_spans.size();
  }

  /// How often the mean wave of a working workgroup runs the instruction.
  double per_wave(InstructionIndex index) const;

  /// Whether it is in a loop that has enough iterations to unroll or to share out.
  bool is_repeated(InstructionIndex index) const;

  /// Whether the grid has more working workgroups than the GPU holds at once.
  bool has_rounds() const;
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

Site merged_site(const std::vector<Site>& all);

/// The terms that are left once `change` has been made to each instruction of `site`.
Terms terms_after(const Evidence& evidence, const Site& site,
                  const std::function<void(Terms&, InstructionIndex)>& change);

// lds.cpp
Findings lds_bank_conflicts(const Evidence& evidence);
Findings misaligned_lds(const Evidence& evidence);
Findings contended_lds_atomics(const Evidence& evidence);

// memory.cpp
Findings unknown_addresses(const Evidence& evidence);
Findings uncoalesced_accesses(const Evidence& evidence);
Findings l1_set_camping(const Evidence& evidence);
Findings narrow_accesses(const Evidence& evidence);
Findings low_reuse(const Evidence& evidence);

// costly_accesses.cpp
Findings spills(const Evidence& evidence);
Findings contended_atomics(const Evidence& evidence);
Findings costly_fences(const Evidence& evidence);

// workgroups.cpp
Findings idle_cus(const Evidence& evidence);
Findings uneven_workgroups(const Evidence& evidence);
Findings low_occupancy(const Evidence& evidence);
Findings small_workgroups(const Evidence& evidence);

/// With the CUs' work shared so much better that it takes `factor` as long. A wave without a loop stays as long.
Terms terms_when_shared(const Evidence& evidence, double factor);

// waves.cpp
Findings divergence(const Evidence& evidence);
Findings slow_fetch(const Evidence& evidence);
Findings uneven_waves(const Evidence& evidence);
Findings long_waits(const Evidence& evidence);

/// The share of the waves' time at barriers that comes from one of them having more to do than the others.
double uneven_barrier_share(const Evidence& evidence);

}  // namespace cdnasim
