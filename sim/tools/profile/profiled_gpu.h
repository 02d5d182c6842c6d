// Runs a program's launches on its Gpu, and tells the session about each. A launch that repeats an earlier one takes
// that one's time, and is not even executed if it could change nothing.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/run/gpu.h"
#include "sim/tools/profile/cache_backlog.h"
#include "sim/tools/profile/journal.h"
#include "sim/tools/profile/launch_saver.h"

namespace cdnasim::profiling {

/// Differs between launches that execute other instructions, or touch other numbers of lines.
std::size_t hash_of_work(const UntimedResult& counts);

/// What a profile keeps of a result.
TimedLaunch timed_launch(const Job& job, const Result& result);

/// What it keeps of a check.
std::vector<ProfiledFinding> findings_of(const Job& job, const CheckReport& report);

class ProfiledGpu {
 public:
  ProfiledGpu(Gpu& gpu, Session session);

  struct Outcome {
    double time_us = 0;
    std::string device_output;
  };

  /// `code` is that of the call's module. Throws InputError and KernelFault, which name the launch.
  Outcome launch(const KernelCall& call, std::string_view code, const ProgressCallback& progress);

  /// The host has written here, so the caches differ from what the last launch left.
  void note_write(DeviceAddress address, std::uint64_t bytes);

  /// For the report. Returns false if it has been said before.
  bool note(const std::string& text);

  std::int64_t launches() const { return launches_; }

 private:
  using Fingerprints = std::vector<std::pair<DeviceAddress, std::uint64_t>>;

  struct Timing {
    std::int64_t number = 0;
    double time_us = 0;
  };

  /// What is known of the launches with one kernel, shape and arguments.
  struct Known {
    std::optional<Fingerprints> steering;  ///< The data that reached addresses and branches when it was last surveyed.
    std::size_t work = 0;                  ///< A hash of the counts that it then had.
    std::size_t footprint = 0;             ///< A hash of the kernel and the allocations that it reaches.
    std::optional<Fingerprints> at_rest;   ///< With these contents, running it changes nothing.
    bool has_run = false;
    std::map<std::size_t, Timing> timings;  ///< By what came before. Never of its first run, whose caches are colder.
    std::string launch_file;
    std::vector<ProfiledFinding> check_findings;
  };

  struct Traces {
    double longest_us = 0;
    int count = 0;
  };

  Outcome run(const KernelCall& call, std::string_view code, const Job& job);
  void survey(const KernelCall& call, std::string_view code, const Job& job, Known& known);
  void check(const Job& job, Known& known);
  Outcome time(const Job& job, Known& known, std::size_t context);
  Outcome execute(const KernelCall& call, const Job& job, Known& known, double time_us);
  void note_effects(Known& known, bool printed) const;
  std::string keep_trace(Result& result, bool repeated);
  bool holds(const std::optional<Fingerprints>& fingerprints) const;

  Gpu* gpu_;
  Session session_;
  EngineOptions engine_;
  std::optional<LaunchSaver> saver_;
  std::unordered_map<std::string, Known> known_;
  std::map<std::string, Traces> traces_;  ///< By kernel.
  std::set<std::string> notes_;
  CacheBacklog backlog_;
  std::size_t context_ = 0;  ///< A hash of the last launch's footprint, and of the host's writes since.
  std::int64_t launches_ = 0;
};

}  // namespace cdnasim::profiling
