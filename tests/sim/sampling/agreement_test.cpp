// The full run is the reference: sampling is a shortcut to the same answer.
#include <random>

#include <doctest/doctest.h>

#include "tests/sim/sampling/launches.h"

namespace cdnasim::testing {
namespace {

TEST_CASE("by default, launches of every kind come out as they do in full") {
  std::mt19937 random(1);
  const std::size_t kinds = large_launches(GpuSize::Small).size();
  std::size_t sampled = 0;
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    const double length = 1 + static_cast<double>(random() % 8) / 16;
    const LargeLaunch launch = large_launches(GpuSize::Small, length)[kind];
    const Job job = prepare(launch.request);
    RunOptions options = sampling_options(GpuSize::Small);
    options.engine.threads = 1;
    const Result result = simulate(job, options);
    if (!result.sampled) continue;
    ++sampled;
    options.engine.allow_sampling = false;
    const Disagreement found = disagreement(result, simulate(job, options));
    INFO(launch.name, " at ", length, ": time ", found.time, ", hit rate ", found.hit_rate, ", HBM ", found.hbm_bytes,
         ", counts ", found.counts, ", findings ", found.findings);
    CHECK(found.is_small());
  }
  CHECK(3 * sampled > 2 * kinds);
}

}  // namespace
}  // namespace cdnasim::testing
