// What the simulator says about a launch, under the names of the profilers' counters and derived metrics.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/run/run.h"

namespace cdnasim::validation {

struct Prediction {
  double time_us = 0;
  double clock_mhz = 0;
  int cus = 0, shader_engines = 0;  ///< Of the whole device.
  std::map<std::string, std::int64_t> counters;
  bool sampled = false;

  // These take a further run, and so are asked for only when needed. They give nothing if there is no launch to run.
  std::function<std::optional<double>()> active_lanes;    ///< The share of lanes that vector instructions have on.
  std::function<std::optional<double>()> stalled_cycles;  ///< See l1_stalled_cycles.

  /// A counter, or a derived metric by rocprofv3's definition. Nothing if it is not modelled.
  std::optional<double> find(const std::string& name) const;
};

std::vector<std::string> derived_metric_names();

/// `job`, `result` and `options` must outlive it.
Prediction prediction_of(const Job& job, const Result& result, const RunOptions& options);

/// Roughly for how long a CU's L1 holds up its address unit. The model does not count that, so this takes the time in
/// which the waves wait to issue to that unit and it is not busy.
double l1_stalled_cycles(const Result& result);

}  // namespace cdnasim::validation
