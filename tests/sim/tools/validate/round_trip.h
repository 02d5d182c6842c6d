// The simulator plays the GPU: it runs each probe on a machine with other values, which validation must then find.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sim/tools/validate/probes.h"
#include "sim/tools/validate/validation.h"

namespace cdnasim::testing {

using MachineValues = std::map<std::string, std::string>;

/// Probes that share a source share its compilation.
Job probe_job(const std::filesystem::path& file, const std::string& gpu);

/// Another value for every number that a probe can find on `gpu`, and for some lane groups.
MachineValues other_machine(const std::string& gpu);

struct RoundTrip {
  std::string gpu;
  MachineValues truth;
  int stretch = 2;  ///< How much longer than the simulator the GPU runs a probe that has a duration.
  int shrink = 1;   ///< Divides the grids and buffers of those probes, for a GPU with that part of the CUs.

  ValidationReport run(const std::vector<std::filesystem::path>& probes, const ValidationOptions& options) const;
};

}  // namespace cdnasim::testing
