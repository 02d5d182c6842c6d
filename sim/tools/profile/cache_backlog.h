// Launches that are not timed leave the caches as they were. These are the ones that the caches have yet to see.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "sim/run/gpu.h"

namespace cdnasim::profiling {

class CacheBacklog {
 public:
  /// Launches with one identity reach the same data, so only the last of them counts.
  void add_launch(std::string identity, const Job& job);

  /// The caches have seen it, but it must follow the launches before it.
  void add_write(DeviceAddress address, std::uint64_t bytes);

  /// Passes the backlog through the caches, in order and without values.
  void catch_up(Gpu& gpu, const EngineOptions& engine);

 private:
  struct Step {
    std::string identity;
    std::optional<Job> job;
    Allocation written;
  };

  void add(Step step);

  std::deque<Step> steps_;
};

}  // namespace cdnasim::profiling
