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

  const auto check_gemm = [](int rows_of_tiles) {
    const auto buffer = [](int rows) { return fmt::format("buffer=f16,count={}", rows * 4096); };
    return time_cdnasim({"check", shipped("gemm.toml"), "--grid", fmt::format("32,{}", rows_of_tiles), "--arg",
                         buffer(128 * rows_of_tiles), "--arg", buffer(4096), "--arg", buffer(128 * rows_of_tiles),
                         "--arg", "u32=4096", "--arg", "u32=4096"},
                        1);
  };
  check_gemm(1);  // Compiles it.
  const Timed cubed = check_gemm(32), few = check_gemm(4), many = check_gemm(40);
  const auto checked = [](const Timed& timed) { return timed.json()["coverage"]["workgroups"].size(); };
  print_row(fmt::format("check: 4096-cubed GEMM, {} of 1024 workgroups", checked(cubed)),
            fmt::format("{:.1f} s, {:.0f} MB", cubed.seconds, cubed.peak_mb()), "at most 10 s, 1000 MB");
  print_row(fmt::format("  {} workgroups against {}", checked(many), checked(few)),
            fmt::format("{:.1f} times", many.seconds / few.seconds), "at most 10");

  const Timed merged = time_cdnasim({"schedule", shipped("schedules/nt_merged.py")});
  print_row("schedule: check and time nt_merged.py", fmt::format("{:.3f} s", merged.seconds), "about 0.3");
  const Timed search = time_cdnasim({"schedule", shipped("schedules/nt_naive.py"), "--optimize"}, 1);
  print_row("schedule: optimise nt_naive.py", fmt::format("{:.1f} s", search.seconds), "under 60");
  print_row("  its cycles per iteration",
            fmt::format("{:.0f}", search.json()["optimized"]["cycles_per_iteration"].get<double>()),
            fmt::format("at most {:.0f}", merged.json()["cycles_per_iteration"].get<double>()));
}

}  // namespace cdnasim::bench
