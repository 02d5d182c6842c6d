// Excuses the races of reads whose values are never used, such as those of Triton's spare waves.
//
// The history of memory keeps only enough reads to show one race of each kind, so it cannot say whether all the reads
// that race are unused. The search therefore runs again without the unused lanes, and what it still finds is real.
#pragma once

#include <vector>

#include "sim/tools/check/pass.h"

namespace cdnasim::check {

/// A pass that has looked for races.
struct Search {
  Plan plan;                           ///< Runs the same workgroups in the same order.
  std::int64_t wave_instructions = 0;  ///< How far it got.
};

/// `races` are those that the searches found together.
RaceLog excuse_unused_reads(Subject& subject, const RaceLog& races, const std::vector<Search>& searches);

}  // namespace cdnasim::check
