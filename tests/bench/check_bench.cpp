// How long checking a kernel, and checking, timing and improving a schedule, take.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/support/files.h"
#include "tests/bench/bench.h"

namespace cdnasim::bench {

void run_check_bench() {
  const TemporaryFolder folder;
  const std::string tile = folder.path() / "tile.s";
  time_cdnasim({"schedule", shipped("schedules/tn_256x256.py"), "--gemm", "256x256x3072", "--emit", tile}, 1);
  const std::string matrix = "buffer=bf16,count=786432";
  print_row(
      "check: one 256x256 tile, K = 3072",
      fmt::format("{:.3f} s", time_cdnasim({"check", tile, "--arg", matrix, "--arg", matrix, "--arg", matrix}).seconds),
      "under 2");

  const Timed merged = time_cdnasim({"schedule", shipped("schedules/nt_merged.py")});
  print_row("schedule: check and time nt_merged.py", fmt::format("{:.3f} s", merged.seconds), "about 0.1");
  const Timed search = time_cdnasim({"schedule", shipped("schedules/nt_naive.py"), "--optimize"}, 1);
  print_row("schedule: optimise nt_naive.py", fmt::format("{:.1f} s", search.seconds), "under 60");
  print_row("  its cycles per iteration",
            fmt::format("{:.0f}", search.json()["optimized"]["cycles_per_iteration"].get<double>()),
            fmt::format("at most {:.0f}", merged.json()["cycles_per_iteration"].get<double>()));
}

}  // namespace cdnasim::bench
