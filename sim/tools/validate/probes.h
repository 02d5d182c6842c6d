// A probe's readings, from a GPU and from the simulator. The same code runs on both, so the cost of its own
// instructions is never estimated: a measured value is one with which the simulator reads what the GPU read.
#pragma once

#include <string>
#include <vector>

#include "sim/launch/probe.h"
#include "sim/run/run.h"

namespace cdnasim::validation {

struct MeasuredProbe {
  Job job;
  Probe probe;
  std::vector<double> readings;
  double time_us = 0;

  /// With readings that are all zero, a probe says that its instruction is not on this target.
  bool has_readings() const;

  /// The one number that a probe of one value gives.
  double reading() const;
};

/// From the bytes of the probe's buffer.
std::vector<double> readings_in(const Job& job, const std::string& bytes);

/// What the probe measures in the simulator, with further `settings`.
MeasuredProbe simulate_probe(const Job& job, const Probe& probe, const std::vector<std::string>& settings,
                             const RunOptions& options);

}  // namespace cdnasim::validation
