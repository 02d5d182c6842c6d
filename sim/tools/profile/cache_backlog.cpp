#include "sim/tools/profile/cache_backlog.h"

#include <utility>

#include <fmt/core.h>

namespace cdnasim::profiling {
namespace {

/// Older steps are forgotten, which bounds the cost of timing one new launch.
constexpr std::size_t kMostSteps = 64;

}  // namespace

void CacheBacklog::add(Step step) {
  std::erase_if(steps_, [&](const Step& earlier) { return earlier.identity == step.identity; });
  if (steps_.size() == kMostSteps) steps_.pop_front();
  steps_.push_back(std::move(step));
}

void CacheBacklog::add_launch(std::string identity, const Job& job) {
  add({.identity = std::move(identity), .job = job});
}

void CacheBacklog::add_write(DeviceAddress address, std::uint64_t bytes) {
  if (!steps_.empty()) add({.identity = fmt::format("write {} {}", address, bytes), .written = {address, bytes}});
}

void CacheBacklog::catch_up(Gpu& gpu, const EngineOptions& engine) {
  for (const Step& step : std::exchange(steps_, {})) {
    if (!step.job) {
      gpu.displace(step.written.address, step.written.bytes);
      continue;
    }
    try {
      gpu.simulate(*step.job, {.engine = engine});
    } catch (const KernelFault&) {  // NOLINT(bugprone-empty-catch)
      // Its data has since been freed or changed, so the caches no longer hold it anyway.
    }
  }
}

}  // namespace cdnasim::profiling
