// Finds a launch's dispatches among those that a profiler recorded.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/launch/measurement.h"
#include "sim/tools/validate/rows.h"

namespace cdnasim::validation {

struct ProfiledLaunch {
  std::string source;  ///< "rocprofv3, median of 3 dispatches"
  DeviceDescription device;
  SampleTable samples;
  std::vector<std::string> warnings;
};

/// By the kernel's name and the launch's grid and block, or by `id`. Throws InputError, saying what is there, if
/// nothing matches.
ProfiledLaunch find_dispatches(const std::filesystem::path& path, const Job& job, std::optional<std::int64_t> id);

}  // namespace cdnasim::validation
