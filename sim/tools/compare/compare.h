// Judges and explains the difference between two results. Cycles are those of the mean wave, so that the causes, and
// the lines, each add up to the difference in a wave's lifetime even if the launches have different sizes.
#pragma once

#include <vector>

#include "sim/analysis/match_lines.h"
#include "sim/analysis/time_change.h"
#include "sim/run/run.h"

namespace cdnasim {

struct CyclePair {
  double a = 0;
  double b = 0;

  double change() const { return b - a; }
};

struct CauseDifference {
  Cause cause = Cause::Issue;
  CyclePair cycles;
};

struct LineDifference : LineMatch {
  CyclePair cycles;
  Cause cause = Cause::Issue;  ///< The one that changed most.
};

struct Comparison {
  TimeChange time;  ///< Where it finds no difference, the causes and lines describe noise.
  CyclePair wave_cycles;
  std::vector<CauseDifference> causes;  ///< Those that occur, largest change first.
  std::vector<LineDifference> lines;    ///< Those that ran in either, largest change first.
};

/// Either may be a simulation, a saved trace or a thread trace's measurement.
Comparison compare(const Result& a, const Result& b);

/// One side of a comparison.
struct ComparedRun {
  std::string input;  ///< What a report calls it.
  Result result;
};

/// A simulation of `request`, or the contents of the saved trace or thread trace that it names. Throws InputError if it
/// asks to change a trace's machine, which takes a replay.
ComparedRun compared_run(const Request& request, RunOptions options = {});

}  // namespace cdnasim
