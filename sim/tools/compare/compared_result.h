#pragma once

#include "sim/run/run.h"

namespace cdnasim {

/// One side of a comparison: a simulation of `request`, or the contents of the saved trace or thread trace that it
/// names. Throws InputError if it asks to change a trace's machine, which takes a replay.
Result compared_result(const Request& request, RunOptions options);

}  // namespace cdnasim
