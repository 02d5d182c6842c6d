// Decides which of the races that the passes saw are real.
#pragma once

#include <vector>

#include "sim/tools/check/pass.h"

namespace cdnasim::check {

/// Whether the race is how waves synchronise: a poll of a flag in LDS, or the read that begins a compare-and-swap loop.
bool is_synchronisation(const Race& race, const Subject& subject);

/// `compared` are the races of a pass with values, which say whether two stores differ.
std::vector<Race> real_races(const Subject& subject, const RaceLog& found, const RaceLog& compared);

}  // namespace cdnasim::check
