// From a probe's readings to machine values. The same probe runs in the simulator, so the cost of its own
// instructions is never estimated: a measured value is one with which the simulator reads what the GPU read.
#pragma once

#include <string>
#include <vector>

#include "sim/launch/probe.h"
#include "sim/tools/validate/validation.h"

namespace cdnasim::validation {

/// The bytes of the probe's buffer after a simulation with further `settings`.
std::string simulated_readings(const Job& job, const std::vector<std::string>& settings,
                               const ValidationOptions& options);

/// Empty if the readings are all zero, which is how a probe says that its instruction is not on this target.
std::vector<ProbedValue> judge_probe(const Job& job, const Probe& probe, const std::string& readings,
                                     const ValidationOptions& options);

}  // namespace cdnasim::validation
