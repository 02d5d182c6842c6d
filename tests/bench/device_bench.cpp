// Large launches: what sampling saves and costs, how memory grows, and the address-only grid.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tests/bench/bench.h"

namespace cdnasim::bench {
namespace {

Timed time_gemm(std::int64_t m, std::int64_t n, std::int64_t k, const Arguments& options) {
  constexpr int kTile = 128;
  Arguments arguments{"run", shipped("gemm.hip"), "--grid", fmt::format("{},{}", n / kTile, m / kTile), "--block",
                      "256"};
  for (const std::int64_t count : {m * k, n * k, m * n})
    arguments.push_back(fmt::format("--arg=buffer=f16,count={}", count));
  for (const std::int64_t size : {n, k}) arguments.push_back(fmt::format("--arg=u32={}", size));
  arguments.insert(arguments.end(), options.begin(), options.end());
  return time_cdnasim(arguments, 1);
}

std::string megabytes(const Timed& run) { return fmt::format("{:.0f} MB", run.peak_mb()); }

void compare_sampled_with_full() {
  const Timed full = time_gemm(8192, 8192, 8192, {"--full"});
  const Timed sampled = time_gemm(8192, 8192, 8192, {});
  const auto ratio = [&](const char* pointer) {
    const nlohmann::json::json_pointer key(pointer);
    return sampled.json()[key].get<double>() / full.json()[key].get<double>();
  };
  print_row("8192-cubed GEMM: --full", fmt::format("{:.1f} s", full.seconds));
  print_row("by default, and --full over that",
            fmt::format("{:.1f} s, {:.1f} times", sampled.seconds, full.seconds / sampled.seconds), "5 s or less");
  print_row("by default: peak memory", megabytes(sampled), "under 300");
  print_row("sampled: share of the instructions timed",
            fmt::format("{:.1f}%", 100 * ratio("/simulated/wave_instructions")));
  print_row("sampled: error in cycles, and in time",
            fmt::format("{:+.1f}%, {:+.1f}%", 100 * (ratio("/cycles") - 1), 100 * (ratio("/time_us") - 1)),
            "within 3%");
  print_row("peak memory, --full", megabytes(full), "under 1000");
}

}  // namespace

void run_device_bench() {
  compare_sampled_with_full();
  print_row("peak memory, 4,096 short workgroups, --full", megabytes(time_gemm(8192, 8192, 128, {"--full"})));
  print_row("peak memory, ten times as many", megabytes(time_gemm(81920, 8192, 128, {"--full"})));
  const Timed grid =
      time_cdnasim({"grid", "--gpu", "mi355x", "--gemm", "14592x14592x14592", "--tile", "192x256x64"}, 1);
  print_row("grid at 14592 cubed", fmt::format("{:.1f} s", grid.seconds), "under 5");
}

}  // namespace cdnasim::bench
