// Default runs of large launches beside full ones. The reference is the model itself, not hardware.
#include <chrono>

#include <fmt/core.h>

#include "tests/accuracy/tables.h"
#include "tests/sim/sampling/launches.h"

namespace cdnasim::accuracy {
namespace {

std::pair<Result, double> timed_run(const Job& job, const RunOptions& options) {
  const auto begin = std::chrono::steady_clock::now();
  Result result = simulate(job, options);
  return {std::move(result), std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count()};
}

}  // namespace

bool print_sampling(const Inputs& inputs) {
  fmt::print(
      "| launch | instructions timed | host time saved | time | worst hit rate | HBM bytes | counts and findings |\n"
      "|---|--:|--:|--:|--:|--:|---|\n");
  int launches = 0, close = 0;
  for (const testing::LargeLaunch& launch : testing::large_launches(testing::GpuSize::Whole)) {
    const Job job = with_settings(prepare(launch.request), inputs.settings);
    const auto [result, seconds] = timed_run(job, {});
    const auto [full, full_seconds] = timed_run(job, {.engine = {.allow_sampling = false}});
    const testing::Disagreement found = testing::disagreement(result, full);
    fmt::print("| {} | {:.0f}% | {:.0f}% | {:+.1f}% | {:+.1f} | {:+.1f}% | {} |\n", launch.name,
               100.0 * static_cast<double>(result.wave_instructions) / static_cast<double>(full.wave_instructions),
               100 * (1 - seconds / full_seconds), 100 * found.time, 100 * found.hit_rate, 100 * found.hbm_bytes,
               found.counts ? "other counts" : (found.findings ? "other findings" : "equal"));
    std::fflush(stdout);
    ++launches;
    close += found.is_small() ? 1 : 0;
  }
  fmt::print(
      "\n{} of {} are within 3% in time, 3 points in hit rates and 5% in HBM bytes, with equal counts and "
      "findings.\n\n",
      close, launches);
  return true;
}

}  // namespace cdnasim::accuracy
