// Finds a launch's dispatches among those that a profiler recorded.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/formats/counters/profile.h"
#include "sim/tools/validate/rows.h"

namespace cdnasim::validation {

struct ProfiledLaunch {
  std::string source;  ///< "rocprofv3, median of 3 dispatches"
  DeviceDescription device;
  SampleTable samples;
  std::vector<std::string> warnings;
};

/// A launch as a profiler would record it.
struct LaunchIdentity {
  LaunchIdentity(const std::string& name, const std::string& symbol, Dimensions grid, Dimensions block);

  bool has_shape_of(const DispatchIdentity& other) const;

  std::set<std::string> names;  ///< In each of the profilers' spellings.
  DispatchIdentity dispatch;
};

/// "scale, 1024 threads in workgroups of 256"
std::string dispatch_text(const DispatchIdentity& dispatch);

/// Adds the counters and times of repeats of one launch.
void add_samples(std::span<const ProfiledDispatch* const> dispatches, ProfiledLaunch& launch);

/// A kernel trace's times are preferred, since collecting counters slows a dispatch.
std::vector<const ProfiledDispatch*> best_timed(std::span<const ProfiledDispatch* const> dispatches);

/// By the kernel's name and the launch's grid and block, or by `id`. Throws InputError, saying what is there, if
/// nothing matches.
ProfiledLaunch find_dispatches(const std::filesystem::path& path, const Job& job, std::optional<std::int64_t> id);

}  // namespace cdnasim::validation
