// The moves of the schedule search. They place instructions and barriers; the waits follow from those.
#pragma once

#include <random>

#include "sim/tools/schedule/generate/schedule.h"

namespace cdnasim::schedule {

/// A schedule with SYNC as its first key and a list of every other stream for each code path.
struct Candidate {
  Schedule schedule;
  int age = 8;  ///< As place_sync takes it.
};

/// The same instructions at the same indices, in the form that the moves need, and with at least two code paths.
Candidate candidate_of(const Schedule& schedule);

/// A new draft of the same kernel, with each stream spread evenly over a random window.
Candidate random_candidate(Candidate candidate, std::mt19937_64& random);

/// One small change.
void mutate(Candidate& candidate, std::mt19937_64& random);

/// Moves the scalar streams to where the others need them, and places the waits. Returns whether that is clean.
bool settle(Candidate& candidate);

}  // namespace cdnasim::schedule
