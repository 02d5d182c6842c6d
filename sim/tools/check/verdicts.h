// Decides which of the races that the passes saw are real.
#pragma once

#include <vector>

#include "sim/tools/check/pass.h"

namespace cdnasim::check {

/// Whether the race is how waves synchronise: a poll of a flag in LDS, or a read that seeds an atomic.
bool is_synchronisation(const Race& race, const Subject& subject);

/// The races of passes with values, which say whether two stores differ.
struct Compared {
  RaceLog races;
  bool complete = true;  ///< The passes ran every workgroup that was checked, or found all the stores to differ.
};

std::vector<Race> real_races(const Subject& subject, const RaceLog& found, const Compared& compared);

}  // namespace cdnasim::check
