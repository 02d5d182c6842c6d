// Latency and bandwidth of each level of MI300X, by probe, beside RRZE-HPC/gpu-benches.
#include <fmt/core.h>

#include "sim/run/run.h"
#include "sim/support/installation.h"
#include "tests/accuracy/tables.h"

namespace cdnasim::accuracy {
namespace {

constexpr std::int64_t kKiB = 1024;
constexpr std::int64_t kCus = 304;

struct Level {
  const char* name;
  std::int64_t chased_bytes;    ///< By one wave.
  std::int64_t streamed_bytes;  ///< By each CU.
  const char* cycles;
  const char* tb_per_s;
};

constexpr Level kLevels[] = {{"L1", 16 * kKiB, 16 * kKiB, "118", "38.8"},
                             {"L2", 1024 * kKiB, 96 * kKiB, "213", "27"},
                             {"Infinity Cache", 16384 * kKiB, 512 * kKiB, "456", "5.3 to 8.5"},
                             {"HBM", 0, 2048 * kKiB, "876 to 886", "4.2"}};

/// The cycles that one more pass over the buffer adds.
double cycles_of_pass(const char* kernel, std::uint32_t workgroups, std::uint32_t threads, std::int64_t bytes,
                      int passes, const Inputs& inputs) {
  const auto cycles = [&](int count) {
    Request request{.input = data_folder() / "kernels" / "memory_levels.hip",
                    .gpu = "mi300x",
                    .settings = inputs.settings,
                    .kernel = kernel,
                    .grid = Dimensions{workgroups, 1, 1},
                    .block = Dimensions{threads, 1, 1},
                    .arguments = {fmt::format("buffer=u8,count={}", bytes * workgroups), fmt::format("u32={}", bytes),
                                  fmt::format("u32={}", count)}};
    request.settings.emplace_back("clock.mhz=2100");
    return static_cast<double>(simulate(prepare(request), {.engine = {.allow_sampling = false}}).cycles);
  };
  return cycles(passes) - cycles(passes - 1);
}

}  // namespace

bool print_memory_levels(const Inputs& inputs) {
  fmt::print("| MI300X | load to load, cycles | measured | read TB/s | measured |\n|---|--:|--:|--:|--:|\n");
  for (const Level& level : kLevels) {
    // The first pass over any buffer comes from HBM.
    const bool cold = level.chased_bytes == 0;
    const std::int64_t chased = cold ? 1024 * kKiB : level.chased_bytes;
    const double latency =
        cycles_of_pass("chase", 1, 1, chased, cold ? 1 : 2, inputs) / static_cast<double>(chased) * kLineBytes;
    const double pass = cycles_of_pass("stream", kCus, 1024, level.streamed_bytes, cold ? 1 : 4, inputs);
    fmt::print("| {} | {:.0f} | {} | {:.1f} | {} |\n", level.name, latency, level.cycles,
               static_cast<double>(level.streamed_bytes * kCus) / pass * 2.1e-3, level.tb_per_s);
  }
  fmt::print("\n");
  return true;
}

}  // namespace cdnasim::accuracy
